"""From an intent to the calls that it means, given what the owner has."""

import logging
from collections.abc import Sequence

from bro.dialogue.reading import references
from bro.dialogue.reading.parse import Candidate, Parse, Via
from bro.errors import FEATURE_FAULTS, BroError
from bro.features.answers import Thing
from bro.features.command import Call, Command, Effect
from bro.features.context import Context
from bro.jsonio import Json
from bro.language import mood
from bro.language.grammar import Kind
from bro.language.sentence import Sentence

log = logging.getLogger(__name__)

Arguments = dict[str, Json]

# "Cancel the dentist" means the reminder before it means the note with the dentist's number.
_ERASING_HANDICAP = 0.35


def bind(ctx: Context, sentence: Sentence) -> tuple[Parse, bool] | None:
    """The parse of a sentence that has this intent, and whether it names an existing thing.

    None if no command can take it.
    """
    referring: dict[str, Call] = {}
    for command in ctx.registry.by_intent.get(sentence.intent, ()):
        arguments = read_arguments(ctx, command, sentence) if _may_run(command, sentence) else None
        if arguments is None:
            continue
        call = Call(command, arguments)
        if command.acts_on is None or arguments.keys() & {"number", "numbers"}:
            is_named = command.acts_on is not None or _names_a_group(ctx, call, sentence)
            return Parse(sentence, Via.MARGIN, command, [call]), is_named
        referring.setdefault(command.acts_on, call)
    if not referring:
        return None
    handicaps = {kind: _ERASING_HANDICAP * call.command.erases for kind, call in referring.items()}
    found = references.resolve(ctx, sentence, handicaps)
    calls = _calls_on(found.things, referring)
    candidates = [Candidate(each, _calls_on([each], referring)[0]) for each in found.candidates]
    first = next(iter(calls or [each.call for each in candidates]), None)
    if first is None:
        return None
    return Parse(sentence, Via.MARGIN, first.command, calls, candidates), found.is_by_name


def read_arguments(ctx: Context, command: Command, sentence: Sentence) -> Arguments | None:
    """What the command makes of the sentence or, if it has no reader, the slots of its names."""
    if command.from_sentence is None:
        texts = [each.name for each in command.arguments if each.kind is not Kind.NUMBER]
        return {name: value for name in texts if (value := sentence.slot(name))}
    try:
        return command.from_sentence(ctx.of(command.feature), sentence)
    except BroError:
        raise
    except FEATURE_FAULTS:  # it is asked about sentences that may well be another feature's
        log.exception("the %s feature failed", command.feature.name)
        return None


def _names_a_group(ctx: Context, call: Call, sentence: Sentence) -> bool:
    """Whether it is about something that holds things of the owner's, such as a list."""
    is_safe = call.command.effect is Effect.READS or call.command.erases  # which asks first
    if not (is_safe and sentence.slots("list")):
        return False
    kinds = ctx.registry.kinds_of(call.command.feature)
    groups = {thing.group for thing in ctx.things(kinds=kinds) if thing.group}
    return any(group in call.arguments.values() for group in groups)


def _may_run(command: Command, sentence: Sentence) -> bool:
    """No score makes a change safe: "don't erase my notes" lies next to "erase my notes".

    A shared intent was learnt against such sentences, and what it changes can be undone.
    """
    if command.effect is Effect.READS:
        return True
    if command.is_well_known and not command.erases:
        return True
    if mood.is_question(sentence):
        return False
    # In "remind me not to eat", only the command can tell that the negation is its argument's.
    return not mood.is_negated(sentence) or bool(command.from_sentence or command.acts_on)


def _calls_on(things: Sequence[Thing], referring: dict[str, Call]) -> list[Call]:
    calls = []
    for kind, call in referring.items():
        numbers = [thing.number for thing in things if thing.kind == kind]
        if "numbers" in call.command.signature.parameters:
            chosen: list[Arguments] = [{"numbers": numbers}] if numbers else []
        else:
            chosen = [{"number": number} for number in numbers]
        calls += [Call(call.command, call.arguments | each) for each in chosen]
    return calls
