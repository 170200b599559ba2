"""What to do with a reading: run it, ask about it, or hand it on to be looked up or kept."""

from dataclasses import dataclass

from bro.dialogue import conversation, lessons
from bro.dialogue.reading.parse import Parse, Via
from bro.dialogue.running import Awaited, Option, Runner, StoredCall
from bro.features.answers import Answer, Reply, Wants
from bro.features.command import Call, Command, Effect
from bro.features.context import Context
from bro.features.manifest import Given
from bro.features.part import Part
from bro.jsonio import Json
from bro.language.sentence import Intent, Plain, Sentence
from bro.runtime.job_queue import JobQueue
from bro.store.exchanges import Exchanges
from bro.text import excerpt

part = Part()


@dataclass(frozen=True)
class Guess:
    """A call that waits for a yes, with the sentence that it was read from."""

    command: str
    arguments: dict[str, Json]
    text: str = ""
    intent: str = ""


class Policy:
    def __init__(self, runner: Runner, jobs: JobQueue, exchanges: Exchanges) -> None:
        self._runner = runner
        self._jobs = jobs
        self._exchanges = exchanges

    def act(self, ctx: Context, parse: Parse, trouble: str | None = None) -> Answer:
        """`trouble` is why the sentence's meaning could not be weighed."""
        sentence, command = parse.sentence, parse.command
        self._record(ctx, parse)
        if parse.is_lost:
            # The language model may know the thing, as it does a watch's keyword.
            return conversation.begin(ctx, self._jobs, Sentence(sentence, Plain.NO_SUCH_THING))
        if command is None:
            return conversation.begin(ctx, self._jobs, sentence, trouble=trouble)
        if parse.candidates:
            return self._ask_which(ctx, parse)
        call = parse.calls[0]
        if missing := _missing(call):
            return self._ask_for(ctx, parse, missing)
        if _is_guess(parse, command):
            # A lesson keeps only the intent, and the model would no longer be asked for the rest.
            intent = "" if parse.via is Via.MODEL else sentence.intent
            guess = Guess(command.name, call.arguments, sentence, intent)
            return ctx.confirm(parse.doubt or _did_you_mean(ctx, call), run_guessed, guess)
        return self._runner.run_all(ctx, parse.calls)

    def _record(self, ctx: Context, parse: Parse) -> None:
        """A "thanks" between two messages leaves the frame as it is."""
        sentence = parse.sentence
        if ctx.request is None or sentence.intent == Plain.CHATTER:
            return
        # After a message that did its work, "note that" asks for a copy and corrects nothing.
        if sentence.intent == Intent.KEEP_THAT and ctx.frame.command in ("", "undo"):
            lessons.teach(ctx, ctx.frame.text, Plain.STATEMENT)
        intent = ctx.frame.intent if sentence.intent == Intent.MORE else sentence.intent
        self._exchanges.heard(ctx.request.id, sentence, intent)

    def _ask_which(self, ctx: Context, parse: Parse) -> Reply:
        options = [
            Option(excerpt(each.thing.label, 120), StoredCall.of(each.call))
            for each in parse.candidates
        ]
        text = ctx.t("which_thing", count=len(options), thing=options[0].label)
        return self._runner.ask(ctx, text, Awaited(options))

    def _ask_for(self, ctx: Context, parse: Parse, argument: str) -> Answer:
        call = parse.calls[0]
        catalog, name = call.command.feature.catalog, call.command.name
        question = catalog.get(ctx.lang, "commands", name, "asks", argument)
        if question is None or parse.via is Via.CLOSE_CALL:
            return conversation.begin(ctx, self._jobs, parse.sentence, hint=call.command)
        return self._runner.ask(
            ctx, question, Awaited([], Wants.TEXT, StoredCall.of(call), argument)
        )


@part.action()
def run_guessed(ctx: Context, guess: Guess, answer: str, runner: Given[Runner]) -> Answer:
    lessons.teach(ctx, guess.text, guess.intent)
    return runner.run(ctx, StoredCall(guess.command, guess.arguments).load(ctx))


def _missing(call: Call) -> str | None:
    required = (each.name for each in call.command.arguments if each.required)
    return next((name for name in required if name not in call.arguments), None)


def _did_you_mean(ctx: Context, call: Call) -> str:
    """It names the thing that would be changed, since a yes is often given unread."""
    command = call.command
    question = ctx.t("did_you_mean", tag=command.tag, help=command.help(ctx.lang))
    numbers = call.arguments.get("numbers") or [call.arguments.get("number")]
    things = [ctx.thing((command.acts_on, each)) for each in numbers if command.acts_on and each]
    return "\n• ".join([question, *(excerpt(each.label, 120) for each in things if each)])


def _is_guess(parse: Parse, command: Command) -> bool:
    if parse.via is Via.CLOSE_CALL or parse.doubt:
        return not command.erases  # which asks by itself, and says what would go
    # A change that was learnt from a few examples, and that has not read the sentence itself.
    is_unread = not (command.from_sentence or command.is_well_known)
    return parse.via is Via.MARGIN and command.effect is Effect.WRITES and is_unread
