"""The sanity check: whether the owner's own words bear out what a model made of them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bro.api import Argument, Effect, Json, Kind, mood
from bro.text import fold, words
from bro_handlers.conversation.offers import ANY, Action, Offer
from bro_handlers.conversation.sentence import Known, Sentence, Span


class Outcome(StrEnum):
    RUN = "run"
    ASK = "ask"  # the words allow it but do not prove it, so it waits for #yes
    REFUSE = "refuse"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str = ""
    action: Action | None = None  # with its values in the owner's spelling


class _Objection(Exception):
    pass


def could_pass(offer: Offer, sentence: Sentence) -> bool:
    """False if this command would always be refused, so that the model need not hear of it."""
    if sentence.is_question and offer.effect is not Effect.READS:
        return False
    is_named = sentence.names_a_known_thing
    if offer.subject and not (is_named or offer.subject.search(sentence.text)):
        return False
    if offer.is_cued_in(sentence.text):
        return True
    is_about_it = (is_named and _pickable(offer, sentence)) or offer.topic.search(sentence.text)
    return bool(is_about_it) and offer.effect is not Effect.READS


def check(action: Action, sentence: Sentence) -> Verdict:
    offer = action.offer
    if not could_pass(offer, sentence):
        return Verdict(Outcome.REFUSE, "question" if sentence.is_question else "not_asked_for")
    try:
        evidence = _Evidence(action, sentence)
        doubt = next(evidence.doubts(), "")
    except _Objection as objection:
        return Verdict(Outcome.REFUSE, str(objection))
    return Verdict(Outcome.ASK if doubt else Outcome.RUN, doubt, Action(offer, evidence.values))


def is_plain_request(offer: Offer, sentence: Sentence) -> bool:
    found = (each for cue in offer.cues.values() for each in cue.finditer(sentence.text))
    return offer.knows_cues and any(sentence.opens_a_clause(each.start()) for each in found)


def _pickable(offer: Offer, sentence: Sentence) -> list[str]:
    return [
        each.name for each in offer.arguments if any(each.name in known for known in sentence.known)
    ]


class _Evidence:
    """Where each part of an action stands in the sentence.

    Raises `_Objection` if one stands nowhere.
    """

    def __init__(self, action: Action, sentence: Sentence) -> None:
        self._offer, self._sentence = action.offer, sentence
        self.values: dict[str, Json] = {}
        self._named: list[Span] = []  # choices, and things that the owner already has
        self._new: list[Span] = []
        self._is_ambiguous = False
        self._cue = self._find_cue(action.values)
        if pickable := _pickable(action.offer, sentence):
            self._pick(pickable, action.values)
        for argument in action.offer.arguments:
            if argument.name in action.values and argument.name not in self.values:
                self.values[argument.name] = self._ground(argument, action.values[argument.name])

    def doubts(self) -> Iterator[str]:
        offer, sentence = self._offer, self._sentence
        if offer.effect is Effect.READS and (offer.knows_cues or not self._new):
            return
        cue = [self._cue] if self._cue else []
        is_request = bool(cue) and offer.knows_cues and sentence.opens_a_clause(cue[0][0])
        # "Write down that she does not eat leeks" forbids nothing, and nor does the cue "I no
        # longer want".
        quoted = [
            span for span in self._new if is_request and span[0] >= cue[0][1] and not offer.subject
        ]
        if mood.is_negated(sentence.without(cue + quoted)):
            if not sentence.wants_an_end:
                raise _Objection("negation")
            yield "negation"
        if not is_request:
            yield "no_request"
        if self._is_ambiguous:
            yield "ambiguous"
        if any(self._is_badly_cut(span, cue + self._named) for span in self._new):
            yield "badly_cut"
        if set(words(sentence.without(cue + self._named + self._new))) - offer.vocabulary:
            yield "words_left_over"

    def _find_cue(self, values: Mapping[str, Json]) -> Span | None:
        found = {
            choice: cue.search(self._sentence.text) for choice, cue in self._offer.cues.items()
        }
        spans = {choice: each.span() for choice, each in found.items() if each}
        chosen = next(
            (choice for choice in spans if choice == ANY or choice in values.values()), None
        )
        if chosen is None and spans:
            raise _Objection("opposite")
        self._is_ambiguous = len(spans) > 1
        return None if chosen is None else spans[chosen]

    def _pick(self, names: Sequence[str], given: Mapping[str, Json]) -> None:
        """The context may only say which existing thing is meant, and never against the words."""
        picked = {name: set(words(str(given[name]))) for name in names if name in given}
        if any(str(given[name]).isdecimal() for name in picked):
            return  # its number, which must be in the sentence as any other value
        meant, self._named = self._sentence.meant(names)
        fitting = [
            each
            for each in meant
            if all(said <= set(words(each.get(name, ""))) for name, said in picked.items())
        ]
        if not fitting:
            raise _Objection("no_such_thing")
        if picked or self._named:
            self.values |= _in_common(fitting)
        self._is_ambiguous |= len(fitting) < len(meant)

    def _ground(self, argument: Argument, value: Json) -> Json:
        if argument.kind is Kind.CHOICE:
            spans = [
                each.span() for each in self._offer.spellings[value].finditer(self._sentence.text)
            ]
            if not spans and value not in self._offer.cues:
                raise _Objection("invented")
            self._named += spans
            return value
        if argument.kind is Kind.NUMBER:
            if value not in self._sentence.numbers:
                raise _Objection("invented")
            self._new.append(self._sentence.numbers[value])
            return value
        if argument.kind is not Kind.TEXT:
            if not re.fullmatch(argument.kind.value, fold(value)):
                raise _Objection("malformed")
            # For a new watch on a site that has one, more keywords may be what is wanted.
            self._is_ambiguous |= any(
                fold(value) in map(fold, each.values()) for each in self._sentence.known
            )
        is_list = argument.kind is Kind.TEXT and not self._sentence.find(value)
        spans = [self._span_of(item) for item in (value.split(",") if is_list else [value])]
        self._new += spans
        return ", ".join(self._sentence.folded.source(*span) for span in spans)

    def _span_of(self, value: str) -> Span:
        if not (spans := self._sentence.find(value)):
            raise _Objection("invented")
        taken = [*([self._cue] if self._cue else []), *self._named, *self._new]
        start, end = next((span for span in spans if not _overlaps(span, taken)), spans[0])
        if (
            self._cue and start == self._cue[0] and end > self._cue[1] + 1
        ):  # models like to copy the verb too
            return end - len(self._sentence.text[self._cue[1] : end].lstrip(" :,")), end
        return start, end

    def _is_badly_cut(self, span: Span, taken: Sequence[Span]) -> bool:
        """A small model copies too much: the watch's name, or the "to" that leads to it."""
        value, empty = self._sentence.text[slice(*span)], self._offer.vocabulary
        said = words(value)
        if (
            _overlaps(span, [*taken, *(other for other in self._new if other is not span)])
            or set(said) <= empty
        ):
            return True
        return (
            self._offer.subject is not None
            and " " in value
            and (said[0] in empty or said[-1] in empty)
        )


def _in_common(things: Sequence[Known]) -> Known:
    return {
        name: value
        for name, value in things[0].items()
        if all(each.get(name) == value for each in things)
    }


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)
