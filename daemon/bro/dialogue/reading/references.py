"""Which thing a sentence means: by name, number or day, or as the last one shown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from bro.clock import MINUTE
from bro.features.answers import Thing
from bro.features.context import Context
from bro.features.ports import PROMPT_TOPIC
from bro.language import dates, matching
from bro.language.matching import Term
from bro.language.sentence import Intent, Sentence
from bro.language.wordlists import listed, ordinals
from bro.store.exchanges import Frame
from bro.text import words

# Scores are the share of a name's words that a thing has, plus the hints below.
_NAMED = 0.7
_PARTLY_NAMED = 0.3
_HALF_SAID = 0.45
_OTHER_WORD = 0.15
_NOTHING_ELSE = 0.12
_JUST_SHOWN = 0.2
_CLEAR_LEAD = 0.1
_FEW_ENOUGH_TO_COUNT = 2
_MOST_CANDIDATES = 6
_LONGEST_DIGRESSION = 2
_DIGRESSION_SECONDS = 10 * MINUTE
_LONGEST_DATED = 1000
_NAMED_BY_TIME = (Intent.REMOVE, Intent.COMPLETE, Intent.CHANGE)
_NUMBER = re.compile(r"(?<![\w.,:])\d{1,6}(?![\w:]|[.,]\d)")


@dataclass(frozen=True)
class Reference:
    """Either the `things` that are meant, or the `candidates` to ask about, or neither."""

    things: Sequence[Thing] = ()
    candidates: Sequence[Thing] = ()
    is_by_name: bool = False


def resolve(ctx: Context, sentence: Sentence, kinds: Mapping[str, float]) -> Reference:
    """`kinds` gives each kind of thing that could be meant, with a handicap to settle ties."""
    return _Search(ctx, sentence, kinds).run()


@lru_cache(maxsize=8)
def without_times(text: str, lang: str) -> str:
    for span in reversed(dates.spans(text, lang)):
        text = f"{text[: span.start]} {text[span.end :]}"
    return text


class _Search:
    def __init__(self, ctx: Context, sentence: Sentence, kinds: Mapping[str, float]) -> None:
        self._ctx = ctx
        self._sentence = sentence
        self._frame = ctx.frame
        self._timeless = without_times(sentence, ctx.lang)
        kind_words = ctx.registry.kind_words
        named_kinds = {kind for word in words(sentence) for kind in kind_words.get(word, ())}
        self._is_kind_named = bool(named_kinds)
        self._kinds = {
            kind: handicap
            for kind, handicap in kinds.items()
            if kind in named_kinds or not named_kinds
        }
        self._no_names = {*kind_words, *ordinals(), *listed("last"), *listed("every")}
        self._no_names.update(words(" ".join(sentence.slots("except"))))
        elsewhere = words(" ".join(sentence.slots("new", "text")))
        self._terms = matching.terms(
            self._timeless, ctx.lang, without={*self._no_names, *elsewhere}
        )
        self._things = ctx.things([term.word for term in self._terms], kinds=self._kinds)

    def run(self) -> Reference:
        if numbered := self._by_number():
            return Reference([numbered], is_by_name=True)
        if names := self._names():
            return self._by_names(names)
        found = self._by_any_word()
        if found.things or found.candidates:
            return found
        return self._unnamed()

    def _names(self) -> list[list[Term]]:
        lang = self._ctx.lang
        spans = self._sentence.slots("thing", "item") or self._sentence.slots("old")
        pieces = [piece for span in spans for piece in matching.split_items(span, lang)]
        names = [
            matching.terms(without_times(piece, lang), lang, without=self._no_names)
            for piece in pieces
        ]
        return [name for name in names if name]

    def _by_names(self, names: list[list[Term]]) -> Reference:
        meant: dict[Thing, None] = {}
        doubts: list[Thing] = []
        for name in names:
            shares = {thing: _share_of(name, thing) for thing in self._things}
            best = self._best({t: share for t, share in shares.items() if share >= _PARTLY_NAMED})
            if len(best) == 1 and (shares[best[0]] >= _NAMED or self._is_all_said(best[0])):
                meant[best[0]] = None
            elif len(best) > 1 and matching.means_all(self._timeless):
                meant |= dict.fromkeys(best)
            else:
                doubts += best
        # Two names may be of one thing, and a doubt between two must be settled before any change.
        if len(doubts) > 1 and meant.keys().isdisjoint(doubts):
            return Reference(candidates=doubts[:_MOST_CANDIDATES], is_by_name=True)
        if len(meant) > 1 and self._leaves_an_hour_unread(list(meant)):
            return Reference(candidates=list(meant), is_by_name=True)
        if meant:
            return Reference([*meant, *self._also_said(list(meant))], is_by_name=True)
        if doubts:
            return Reference(candidates=doubts, is_by_name=True)
        # The tagger may have marked the wrong words.
        said = {thing: self._share_said(thing) for thing in self._things}
        least = _HALF_SAID if self._is_kind_named else matching.MISSPELT
        return self._chosen({thing: share for thing, share in said.items() if share >= least})

    def _leaves_an_hour_unread(self, meant: list[Thing]) -> bool:
        """Then one of those named is more likely to be moved than removed."""
        has_an_hour = dates.scan(self._sentence, self._ctx.lang).hour is not None
        return (
            self._sentence.intent == Intent.REMOVE and has_an_hour and not self._at_the_time(meant)
        )

    def _also_said(self, meant: list[Thing]) -> list[Thing]:
        """What is enumerated along with those, in case the tagger stopped short."""
        pieces = [words(each) for each in matching.split_items(self._timeless, self._ctx.lang)]
        pieces = [each for each in pieces if not self._no_names.issuperset(each)]
        return [
            thing
            for thing in self._things
            if thing not in meant and thing.kind == meant[0].kind and words(thing.text) in pieces
        ]

    def _by_any_word(self) -> Reference:
        shares = {thing: self._share_said(thing) for thing in self._things}
        return self._chosen({thing: share for thing, share in shares.items() if share >= 0.25})

    def _chosen(self, scores: dict[Thing, float]) -> Reference:
        best = self._best(scores)
        if len(best) == 1:
            return Reference(best, is_by_name=True)
        return Reference(candidates=best[:_MOST_CANDIDATES], is_by_name=bool(best))

    def _best(self, scores: dict[Thing, float]) -> list[Thing]:
        """The thing that scores best, with any that are too close to it."""
        counts = {thing: self._words_said(thing) for thing in scores}
        most = max(counts.values(), default=0)
        totals = {
            thing: score + self._hints(thing, counts[thing], most)
            for thing, score in scores.items()
        }
        top = max(totals.values(), default=0)
        best = [thing for thing, total in totals.items() if total > top - _CLEAR_LEAD]
        if len(best) > 1:
            return self._at_the_time(best) or self._on_the_day(best) or best
        return best

    def _words_said(self, thing: Thing) -> int:
        own = words(f"{thing.text} {thing.group}")
        return sum(matching.closeness(term, own) > 0 for term in self._terms)

    def _hints(self, thing: Thing, said: int, most_said: int) -> float:
        # Having just been shown settles a tie, and does not outweigh a word of another's name.
        was_shown = self._frame.things == [thing.topic] and said == most_said
        hints = _OTHER_WORD * said + _NOTHING_ELSE * self._is_all_said(thing)
        return hints + _JUST_SHOWN * was_shown - self._kinds[thing.kind]

    def _share_said(self, thing: Thing) -> float:
        own = matching.terms(thing.text, self._ctx.lang)
        return matching.coverage(own, [term.word for term in self._terms])

    def _is_all_said(self, thing: Thing) -> bool:
        return self._share_said(thing) >= matching.MISSPELT

    def _by_number(self) -> Thing | None:
        """As in "reminder 3", or "the 2" after a listing."""
        numbers = _NUMBER.findall(self._timeless)
        names = [term for name in self._names() for term in name if not term.word.isdecimal()]
        if len(numbers) != 1 or names or self._sentence.slots("new", "old"):
            return None
        listed_kinds = {kind for kind, _ in self._frame.things if len(self._frame.things) > 1}
        kinds = self._kinds if self._is_kind_named else listed_kinds & self._kinds.keys()
        found = [self._find((kind, int(numbers[0]))) for kind in kinds]
        return next((thing for thing in found if thing and thing.has_number), None)

    def _unnamed(self) -> Reference:
        for kind in self._kinds:
            number = self._ctx.replied_to(kind)
            if number is not None and (quoted := self._find((kind, number))):
                return Reference([quoted], is_by_name=True)
        shown = self._found(self._frame)
        said = words(self._timeless)
        dated = self._at_the_time(self._things)
        # For a pause or a skip, a day is more likely what is asked than which one is meant.
        names_another = self._sentence.intent in _NAMED_BY_TIME and set(shown).isdisjoint(dated)
        takes_all = matching.means_all(self._timeless)
        if dated and (self._is_kind_named or not shown or names_another):
            may_be_several = self._sentence.intent != Intent.CHANGE
            is_several = may_be_several and (self._is_kind_named or takes_all)
            return replace(Reference(dated) if is_several else self._one_of(dated), is_by_name=True)
        if self._is_kind_named and takes_all:
            return Reference(self._things)
        # "The reminder about Ana" is no other reminder, even if there is only one.
        is_someone_elses = self._is_kind_named and any(term.is_name for term in self._terms)
        if is_someone_elses or self._names_another_group(shown):
            return Reference()
        if not (shown or self._is_kind_named):
            return self._before_a_digression()
        among = shown or self._things
        if among and not listed("last").isdisjoint(said):
            return Reference([among[-1]])
        ranks = self._ranks()
        if ranks and len(shown) == 1:  # "the first one" is then not the one just made
            among = sorted(self._ctx.things(kinds=[shown[0].kind]), key=lambda each: each.number)
            if len(among) > _FEW_ENOUGH_TO_COUNT:
                return self._one_of(among)
        if len(among) > 1 and ranks and ranks[0] <= len(among):
            return Reference([among[ranks[0] - 1]])
        if shown and takes_all:
            return Reference(shown)
        return self._one_of(among)

    def _ranks(self) -> list[int]:
        """In "move the first to 5pm", what looks like a day is no part of the change."""
        text, lang = self._timeless, self._ctx.lang
        if self._sentence.intent == Intent.CHANGE:
            change = dates.change(self._sentence, lang)
            if change and not (change.to.is_dated or change.to.repeats or change.old):
                text = self._sentence
        return [ordinals()[word] for word in words(text) if word in ordinals()]

    def _found(self, frame: Frame) -> list[Thing]:
        return [thing for topic in frame.things if (thing := self._find(topic))]

    def _before_a_digression(self) -> Reference:
        """A new time is for what was just set, if the messages since have had no time in them."""
        ctx, has_a_time = self._ctx, self._timeless != self._sentence
        if self._sentence.intent != Intent.CHANGE or not has_a_time:
            return Reference()
        is_sure = True
        for frame in ctx.frames(_LONGEST_DIGRESSION + 1):
            # What BRO has asked about since is likelier to be meant.
            if ctx.now() - frame.at > _DIGRESSION_SECONDS or frame.thing(PROMPT_TOPIC):
                break
            if dated := [thing for thing in self._found(frame) if thing.dates]:
                if len(dated) > 1 or not frame.has_changed:
                    break
                return Reference(dated) if is_sure else Reference(candidates=dated)
            made = [thing for thing in map(ctx.thing, frame.things[:1]) if thing]
            if any(dates.spans(thing.text[:_LONGEST_DATED], ctx.lang) for thing in made):
                break
            # "Dinner with Paul", and then "no, Tuesday": the time may be for the note.
            is_sure = is_sure and not frame.thing("note")
        return Reference()

    def _names_another_group(self, shown: Sequence[Thing]) -> bool:
        said = words(" ".join(self._sentence.slots("list")))
        groups = [matching.terms(each.group, self._ctx.lang) for each in shown]
        return bool(said) and not any(matching.coverage(each, said) for each in groups)

    def _one_of(self, things: Sequence[Thing]) -> Reference:
        if len(things) == 1:
            return Reference(things)
        return Reference(candidates=things[-_MOST_CANDIDATES:])

    def _at_the_time(self, things: Sequence[Thing]) -> list[Thing]:
        """Those on the day and at the hour named. In a change, that is the time being left."""
        lang = self._ctx.lang
        if self._sentence.intent != Intent.CHANGE:
            named: dates.Mention | None = dates.scan(self._sentence, lang)
            on_the_day = self._on_the_day(things)
        else:
            change = dates.change(self._sentence, lang)
            named = change.old if change else None
            on_the_day = self._in_period(things, self._period_of(named))
        if named is None or named.hour is None:
            return on_the_day
        among = on_the_day if named.is_dated else things
        return [each for each in among if any(self._is_at(named, date) for date in each.dates)]

    def _is_at(self, named: dates.Mention, date: float) -> bool:
        moment = self._ctx.local(date)
        return moment.hour % 12 == (named.hour or 0) % 12 and moment.minute == named.minute

    def _period_of(self, named: dates.Mention | None) -> dates.Period | None:
        if named is None or not named.is_dated:
            return None
        try:
            return dates.period_of(named, self._ctx.said_at(), self._ctx.lang)
        except dates.UnclearTime:
            return None

    def _on_the_day(self, things: Sequence[Thing]) -> list[Thing]:
        period = dates.period(self._sentence, self._ctx.said_at(), self._ctx.lang)
        return self._in_period(things, period)

    def _in_period(self, things: Sequence[Thing], period: dates.Period | None) -> list[Thing]:
        if period is None:
            return []
        start, end = period.start.timestamp(), period.end.timestamp()
        return [thing for thing in things if any(start <= date < end for date in thing.dates)]

    def _find(self, topic: tuple[str, int]) -> Thing | None:
        return self._ctx.thing(topic) if topic[0] in self._kinds else None


def _share_of(name: Sequence[Term], thing: Thing) -> float:
    own = words(thing.text)
    shares = (
        max(matching.closeness(term, own), matching.MISSPELT * matching.abbreviates(term, own))
        for term in name
    )
    return sum(shares) / len(name)
