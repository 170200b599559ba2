"""The way of a message: an answer to what is open, a tag, or a sentence to be read."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace

from bro.dialogue import conversation, lessons
from bro.dialogue.answering import Answering
from bro.dialogue.policy import Policy
from bro.dialogue.prompts import Prompts
from bro.dialogue.reading.parse import Parse, Via
from bro.dialogue.reading.reader import Reader
from bro.dialogue.running import MODEL_LANE, Runner, joined
from bro.dialogue.tags import commands_tagged, parse_tag
from bro.dialogue.undo import MISREAD
from bro.errors import Unavailable
from bro.features.answers import Answer, JobResult
from bro.features.command import Call
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.features.registry import Registry
from bro.language.grammar import split_tag
from bro.language.sentence import Intent, Plain, Sentence
from bro.models.embedder import Embedder
from bro.models.intents.wording import Scores
from bro.models.llm import LanguageModel
from bro.runtime.job_queue import JobQueue
from bro.store.exchanges import Exchanges
from bro.store.queue import Request

part = Part()

# Later messages wait for a sentence's meaning, so it is not waited for longer than this.
_MEANING_SECONDS = 15.0
# And this long for the quick readers of free text, which may keep it as a note.
_QUICK_SECONDS = 2.0


class Router:
    def __init__(
        self,
        registry: Registry,
        runner: Runner,
        *,
        embedder: Embedder,
        llm: LanguageModel,
        jobs: JobQueue,
        prompts: Prompts,
        exchanges: Exchanges,
    ) -> None:
        self._registry = registry
        self._runner = runner
        self._embedder = embedder
        self._llm = llm
        self._jobs = jobs
        self._exchanges = exchanges
        self._reader = Reader(embedder)
        self._answering = Answering(prompts, self._reader)
        self._policy = Policy(runner, jobs, exchanges)
        self._quick_until = 0.0

    def route(self, ctx: Context, request: Request) -> Answer:
        tag = split_tag(request.text)
        tagged = self._registry.tags.get(tag[0], []) if tag else []
        if answer := self._answering.answer(ctx, request, tagged):
            self._exchanges.continued(request.id, ctx.frame.intent)
            return answer
        if tag:
            return self._route_tag(ctx, request.text, *tag)
        clauses = self._reader.clauses(request.text, ctx.lang)
        if any(self._reader.needs_meaning(ctx, clause) for clause in clauses):
            return ctx.job(weigh_intent, request.text)
        return self._act(ctx, dict.fromkeys(clauses))

    def hear(self, ctx: Context, text: str) -> Answer:
        assert ctx.request is not None
        return self.route(ctx, replace(ctx.request, text=text))

    def propose(self, ctx: Context, text: str, call: Call, doubt: str) -> Answer:
        sentence = Sentence(text, call.command.intents[0])
        return self._policy.act(ctx, Parse(sentence, Via.MODEL, call.command, [call], doubt=doubt))

    def lifts_hold(self, text: str) -> bool:
        return any(command.lifts_hold for command in commands_tagged(self._registry, text))

    def is_reading(self) -> bool:
        """Whether the next message must wait, so that messages take effect in order."""
        lanes = self._jobs.lanes()
        if weigh_intent.name in lanes:
            return True
        is_quick = not self._llm.is_busy and time.monotonic() < self._quick_until
        return MODEL_LANE in lanes and is_quick

    async def weigh(self, ctx: Context, text: str) -> JobResult:
        clauses = self._reader.clauses(text, ctx.lang)
        try:
            async with asyncio.timeout(_MEANING_SECONDS):
                meanings = await self._reader.meanings(clauses)
        except Unavailable as error:
            trouble = ctx.explain(error)
            return lambda: self._act(ctx, dict.fromkeys(clauses), trouble)
        except TimeoutError:
            return lambda: self._act(ctx, dict.fromkeys(clauses))
        return lambda: self._act(ctx, dict(zip(clauses, meanings, strict=True)))

    async def read(self, ctx: Context, texts: Sequence[str]) -> list[Parse]:
        """How each text would be read, with nothing run. It waits for the embedder if need be."""
        unsure = []
        for text in texts:
            if text.strip() and not split_tag(text) and self._reader.needs_meaning(ctx, text):
                unsure.append(text)
            await asyncio.sleep(0)
        if unsure:
            await self._embedder.ready(through_download=True)
        meanings = dict(zip(unsure, await self._reader.meanings(unsure), strict=True))
        parses = []
        for text in texts:
            parses.append(self._read(ctx, text, meanings.get(text)))
            await asyncio.sleep(0)
        return parses

    def read_now(self, ctx: Context, text: str) -> Parse:
        """How a text reads by its wording alone, with nothing run."""
        return self._read(ctx, text, None)

    def _read(self, ctx: Context, text: str, meaning: Scores | None) -> Parse:
        if not text.strip():
            return Parse(Sentence(text))
        tag = split_tag(text)
        if tag is None:
            return self._reader.read(ctx, text, meaning)
        commands = commands_tagged(self._registry, text)
        calls = self._registry.parse_all(*tag)[:1] if commands else []
        command = calls[0].command if calls else next(iter(commands), None)
        return Parse(Sentence(text), Via.TAG, command, calls)

    def _route_tag(self, ctx: Context, text: str, tag: str, rest: str) -> Answer:
        if tag not in self._registry.tags:
            return conversation.begin(ctx, self._jobs, Sentence(text, Plain.UNKNOWN_TAG))
        call = parse_tag(ctx, tag, rest)
        if call.command.dismisses and not rest and (dropped := self._answering.dismiss(ctx)):
            return dropped
        if call.command.name != "undo":
            self._learn_from_correction(ctx, call.command.intents[0], rest)
        return self._runner.run(ctx, call, typed=True)

    def _act(
        self, ctx: Context, meanings: dict[str, Scores | None], trouble: str | None = None
    ) -> Answer:
        self._quick_until = time.monotonic() + _QUICK_SECONDS
        answers: list[Answer] = []
        for clause, meaning in meanings.items():
            # Read only now: the first request may have made what the second one names.
            parse = self._reader.read(ctx, clause, meaning)
            command = parse.command
            is_taking_back = parse.sentence.intent == Intent.UNDO
            dropped = self._answering.dismiss(ctx) if command and is_taking_back else None
            # A note that came with the offer of a reminder is taken back as well.
            if dropped and not ctx.frame.has_changed:
                answers.append(dropped)
            else:
                answers.append(self._policy.act(ctx, parse, trouble))
        return joined(ctx, answers)

    def _learn_from_correction(self, ctx: Context, intent: str, rest: str) -> None:
        """A sentence was taken back, and then said again as a tag."""
        misread = self._exchanges.just_heard(MISREAD)
        if misread and lessons.is_restatement(rest, misread, ctx.lang):
            lessons.teach(ctx, misread, intent)


@part.job()
async def weigh_intent(ctx: Context, text: str, router: Given[Router]) -> JobResult:
    return await router.weigh(ctx, text)
