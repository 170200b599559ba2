"""Whether a message answers something that BRO has asked."""

from bro.dialogue import running
from bro.dialogue.prompts import Prompts
from bro.dialogue.reading.reader import AGREEING, Reader
from bro.dialogue.reading.references import without_times
from bro.errors import Refusal
from bro.features.answers import Answer, Wants
from bro.features.command import Command
from bro.features.context import Context
from bro.features.ports import PROMPT_TOPIC, Prompt, PromptKind
from bro.features.work import Action
from bro.language import dates, matching, mood
from bro.language.sentence import Intent, Plain
from bro.store.queue import Request
from bro.text import words

_ERASING = {running.run_confirmed, running.run_all_confirmed}
_LONGEST_AGREEMENT = 60
_NOT_A_REQUEST = (Intent.CHANGE, Intent.MORE, Plain.CHATTER, *AGREEING)
_PLAINLY_A_REQUEST = 0.85


class Answering:
    def __init__(self, prompts: Prompts, reader: Reader) -> None:
        self._prompts = prompts
        self._reader = reader

    def answer(self, ctx: Context, request: Request, tagged: list[Command]) -> Answer:
        """The outcome if the message is an answer, else None. `tagged` are its tag's commands."""
        if any(command.never_an_answer for command in tagged):
            return None
        replied = self._prompts.replied_question(request.reply_to, request.origin)
        if replied and not (tagged and self._is_informal(ctx, replied)):
            return self._resolve(ctx, replied, request.text)
        if tagged:
            return None
        prompt = self._latest(ctx, request)
        if prompt is None:
            return None
        if _replies_to_another(ctx, prompt):
            if ctx.replied_to(PROMPT_TOPIC) and mood.agrees(request.text) is not None:
                raise Refusal("reaction_too_late")
            return None
        if prompt.kind is not PromptKind.QUESTION:
            return self._confirmation(ctx, prompt, request.text)
        if self._answers(ctx, prompt, request.text):
            return self._resolve(ctx, prompt, request.text)
        return None

    def dismiss(self, ctx: Context) -> Answer:
        """Drop the prompt that was the last thing shown, if that was one."""
        shown = ctx.replied_to(PROMPT_TOPIC) or ctx.frame.thing(PROMPT_TOPIC)
        for prompt in (each for kind in PromptKind for each in self._prompts.all_open(kind)):
            is_own = prompt.kind is not PromptKind.QUESTION or self._is_informal(ctx, prompt)
            if prompt.id == shown and is_own:
                self._prompts.close(prompt.id)
                return ctx.t("dropped_question")
        return None

    def _latest(self, ctx: Context, request: Request) -> Prompt | None:
        seen = [each for kind in PromptKind for each in self._prompts.seen_by(request, kind)]
        quoted = [each for each in seen if each.id == ctx.replied_to(PROMPT_TOPIC)]
        return max(quoted or seen, key=lambda each: each.id, default=None)

    def _confirmation(self, ctx: Context, prompt: Prompt, text: str) -> Answer:
        is_fresh = _is_fresh(ctx, prompt)
        erases = ctx.registry.get(Action, prompt.action) in _ERASING
        agrees = mood.agrees(text, firmly=erases) if is_fresh else _agrees_late(text)
        if agrees is None and is_fresh:
            agrees = self._seems_to_agree(ctx, text)
            if agrees and erases:
                raise Refusal("say_yes")
        if agrees:
            return self._resolve(ctx, prompt, text)
        if agrees is False:
            self._prompts.close(prompt.id)
            return ctx.t("dropped_question")
        return None

    def _answers(self, ctx: Context, prompt: Prompt, text: str) -> bool:
        action = ctx.registry.get(Action, prompt.action)
        if action is None:
            return False
        payload = action.payload.load(prompt.payload)
        if action is running.fill:
            if _is_fresh(ctx, prompt):
                return self._fills(ctx, payload, text)
            # Other messages have come between, but a time alone can answer nothing else.
            is_a_time = payload.wants is Wants.TIME and dates.answer(text, ctx.lang).is_whole
            return is_a_time and not text.strip().isdecimal()
        if action.accepts and action.accepts(ctx.of(action.feature), payload, text):
            return True
        agrees = mood.agrees(text) if _is_fresh(ctx, prompt) else _agrees_late(text)
        return agrees is not None

    def _fills(self, ctx: Context, awaited: running.Awaited, text: str) -> bool:
        if awaited.chosen(text, ctx.lang) or mood.agrees(text) is False:
            return True
        if awaited.options and self._seems_to_agree(ctx, text) is not None:
            return True
        intent, chance = self._reader.likeliest(text, ctx.lang)
        if awaited.wants is Wants.TIME:
            timeless = without_times(text, ctx.lang)
            is_brief = timeless != text and len(matching.terms(timeless, ctx.lang)) <= 3
            is_no_request = intent in _NOT_A_REQUEST or chance < _PLAINLY_A_REQUEST
            return dates.answer(text, ctx.lang).is_whole or (is_brief and is_no_request)
        if awaited.wants is Wants.TEXT:
            if self._reader.fits_a_pattern(ctx, text):  # a new request, in so many words
                return False
            is_chatter = intent == Plain.CHATTER and not matching.terms(text, ctx.lang)
            return not (
                mood.is_question(text) or is_chatter or intent in (Intent.UNDO, Intent.HELP)
            )
        return False

    def _seems_to_agree(self, ctx: Context, text: str) -> bool | None:
        """For "go on then" and "better not", which no list of words foresees."""
        if len(text) > _LONGEST_AGREEMENT or without_times(text, ctx.lang) != text:
            return None
        if (agrees := mood.agrees(text)) is not None:
            return agrees
        return AGREEING.get(self._reader.likeliest(text, ctx.lang)[0])

    def _resolve(self, ctx: Context, prompt: Prompt, text: str) -> Answer:
        if prompt.action == running.fill.name:
            awaited = running.fill.payload.load(prompt.payload)
            agrees = self._seems_to_agree(ctx, text) if len(awaited.options) == 1 else None
            text = {True: "yes", False: "no", None: text}[agrees]
        return self._prompts.resolve(ctx, prompt, text) or ctx.t("done")

    def _is_informal(self, ctx: Context, prompt: Prompt) -> bool:
        """A question that the next message may answer is one that a command may overrule."""
        action = ctx.registry.find(Action, prompt.action)
        return action is running.fill or action.accepts is not None


def _replies_to_another(ctx: Context, prompt: Prompt) -> bool:
    """A "yes" to a closed question, or an "ok" to an alert, must approve nothing else.

    A missing detail is asked for again in a new message, and a reply to the first still gives it.
    """
    is_elsewhere = ctx.quoted not in (None, (PROMPT_TOPIC, prompt.id))
    return is_elsewhere and prompt.action != running.fill.name


def _agrees_late(text: str) -> bool | None:
    """Once something else has been shown, an "ok" or a thumb is a nod to that."""
    return mood.agrees(text, firmly=True) if words(text) else None


def _is_fresh(ctx: Context, prompt: Prompt) -> bool:
    return prompt.id in (ctx.frame.thing(PROMPT_TOPIC), ctx.replied_to(PROMPT_TOPIC))
