"""What weighs on a reading besides the experts' votes, in log-odds.

The figures were chosen on CLINC150's validation split and on the development dialogues.
"""

import math
from collections.abc import Mapping
from functools import cached_property
from itertools import dropwhile

from bro.clock import MINUTE
from bro.dialogue.reading.references import without_times
from bro.features.command import Effect
from bro.features.context import Context
from bro.language import dates, matching, mood
from bro.language.margin import NO_COMMAND
from bro.language.sentence import Intent, Plain
from bro.language.wordlists import listed
from bro.models.intents.wording import Wording
from bro.text import words

# For a reading that names something which the owner does have.
NAMES_A_THING = 2.0

# Everything that BRO cannot do is far more varied than its examples.
_UNSERVED = 1.0
# The experts see one message. Just after a change, the next is often about that change.
_AFTERTHOUGHT_SECONDS = 30 * MINUTE
_AFTERTHOUGHTS = {Intent.UNDO: 1.5, Intent.CHANGE: 1.5, Intent.MORE: 1.5, Intent.REMOVE: 0.5}
_GIVING_UP = (Intent.UNDO, Intent.REMOVE, Plain.CHATTER)
_FORCED = 2
_RETIMING = 1.5
_MOST_WORDS_BESIDE_A_TIME = 3
_MAY_BE_A_QUESTION = 0.01
_LONGEST_OBJECTION = 6


class Situation:
    """One text, with what the owner has and has just done. Each step adjusts `_weights`."""

    def __init__(self, ctx: Context, text: str, wording: Wording) -> None:
        self._ctx = ctx
        self._text = text
        self._wording = wording
        self._frame = ctx.frame
        self._timeless = without_times(text, ctx.lang)
        self._has_a_time = self._timeless != text
        self._weights: dict[str, float] = {}

    def weighed(self, chances: Mapping[str, float]) -> dict[str, float]:
        """Each intent's probability here, from the experts' own."""
        self._weights = dict(chances)
        likeliest = max(chances, key=chances.__getitem__)
        for intent in (Plain.REQUEST, Plain.CHATTER, NO_COMMAND):
            self._favour(intent, _UNSERVED)
        if self._follows_a_change:
            self._weigh_afterthoughts(likeliest)
        elif listed("undoing").isdisjoint(words(self._text)):  # "never mind", out of the blue
            self._merge(Intent.UNDO, into=Plain.CHATTER)
        self._weigh_times(likeliest)
        # Its nouns outvote an order's verb: "clear my reminders" is built as "show my reminders".
        if likeliest == Intent.REMINDERS and not listed("erasing").isdisjoint(
            words(self._text)[:2]
        ):
            self._merge(Intent.REMINDERS, into=Intent.REMOVE)
        if likeliest == Intent.LIST_ADD and self._ticks_an_item():
            self._merge(Intent.LIST_ADD, into=Intent.COMPLETE)
        self._weigh_notes()
        self._weigh_refusals(likeliest)
        total = sum(self._weights.values())
        return {intent: weight / total for intent, weight in self._weights.items()}

    @cached_property
    def _follows_a_change(self) -> bool:
        command = self._ctx.registry.commands.get(self._frame.command)
        has_written = command is not None and command.effect is not Effect.READS
        has_jotted = self._frame.intent == Plain.STATEMENT
        is_recent = self._ctx.now() - self._frame.at < _AFTERTHOUGHT_SECONDS
        # Whoever types a tag has weighed it, and corrects it with another.
        was_a_sentence = bool(self._frame.intent)
        return is_recent and was_a_sentence and (has_written or has_jotted)

    def _weigh_afterthoughts(self, likeliest: str) -> None:
        for intent, log_odds in _AFTERTHOUGHTS.items():
            self._favour(intent, log_odds)
        if likeliest == Intent.UNDO and self._names_an_earlier_thing():
            self._merge(Intent.UNDO, into=Intent.REMOVE)
        if mood.is_content(self._text):
            self._merge(Intent.UNDO, Intent.REMOVE, Intent.NO, into=Plain.CHATTER)
            return
        if not self._follows_a_dated_thing():
            return
        if likeliest in _GIVING_UP and self._gives_up():
            self._merge(*_GIVING_UP, into=Intent.UNDO)
        if likeliest == Intent.NO and len(words(self._text)) > 1:  # nothing was asked
            self._merge(Intent.NO, into=Intent.UNDO)
        change = dates.change(self._text, self._ctx.lang)
        if change is None:
            return
        beside = matching.terms(change.to.rest, self._ctx.lang)
        is_brief = len(beside) <= _MOST_WORDS_BESIDE_A_TIME
        if is_brief or self._has_a_time:
            self._favour(Plain.STATEMENT, -_RETIMING)
        if is_brief:
            self._merge(Intent.NO, Plain.CHATTER, into=Intent.CHANGE)
        if change.to.repeats and is_brief and not change.to.is_timed:  # "and every week"
            self._merge(Intent.MORE, into=Intent.CHANGE)
        names_a_time = change.to.is_dated or (change.to.hour is not None and not change.number)
        if change.is_bare and not (change.is_added or names_a_time):  # "and a half"
            self._merge(Intent.MORE, into=Intent.CHANGE)

    def _names_an_earlier_thing(self) -> bool:
        """Then it is that thing which is not wanted, and not the last change."""
        said, shown = words(self._timeless), self._frame.things
        return any(
            matching.coverage(matching.terms(thing.text, self._ctx.lang), said) >= matching.SYNONYM
            for thing in self._ctx.things(said, {kind for kind, _ in shown})
            if thing.topic not in shown
        )

    def _gives_up(self) -> bool:
        """In "forget it, we are eating out", the rest is a reason if it names nothing."""
        if self._has_a_time or not mood.gives_up(self._text):
            return False
        terms = matching.terms(self._text, self._ctx.lang)
        things = self._ctx.things([term.word for term in terms])
        names = words(" ".join(f"{each.text} {each.group}" for each in things))
        return not any(matching.closeness(term, names) for term in terms)

    def _ticks_an_item(self) -> bool:
        """ "Cross out the glue on my list" is built as "put the glue on my list"."""
        said = words(self._text)
        if listed("ticking").isdisjoint(said[:1]):
            return False
        names = (
            matching.terms(each.text, self._ctx.lang) for each in self._ctx.things(said, ["item"])
        )
        return any(matching.coverage(name, said[1:]) >= matching.INFLECTED for name in names)

    def _follows_a_dated_thing(self) -> bool:
        things = [self._ctx.thing(topic) for topic in self._frame.things[:2]]
        return len(things) == 1 and things[0] is not None and bool(things[0].dates)

    def _weigh_times(self, likeliest: str) -> None:
        text, lang, frame = self._text, self._ctx.lang, self._frame
        if not self._has_a_time:
            # With no day to show, an agenda is the list of what is coming.
            self._merge(Intent.AGENDA, into=Intent.REMINDERS)
            is_a_bare_hour = "?" not in text and dates.answer(text, lang).is_whole
            if is_a_bare_hour and len(frame.things) == 1 and not frame.thing("note"):
                self._weights[Intent.CHANGE] += 1
        elif not matching.terms(self._timeless, lang):
            if mood.is_question(text) or not listed("asking_what").isdisjoint(words(text)):
                self._weights[Intent.AGENDA] += 1
            elif likeliest not in (Intent.MORE, Intent.AGENDA) and frame.things:
                self._weights[Intent.CHANGE] += 1

    def _weigh_notes(self) -> None:
        ctx, text = self._ctx, self._text
        if not self._has_a_time and self._is_about_a_note(text):
            # "Remind me of my member number" asks for it now.
            self._merge(Intent.REMIND, Plain.REQUEST, into=Plain.QUESTION)
            self._favour(Plain.QUESTION, NAMES_A_THING)
        elif self._asks_about_a_note():
            self._favour(Plain.QUESTION, NAMES_A_THING)
        if self._frame.thing("note") and _is_a_bare_correction(text, ctx.lang):
            self._merge(Plain.CHATTER, into=Intent.CHANGE)
            self._force(Intent.CHANGE)
        if _opens_as_a_note(ctx, text):
            self._merge(Intent.REMOVE, Intent.RESET, Intent.FORGET, into=Plain.STATEMENT)

    def _weigh_refusals(self, likeliest: str) -> None:
        # "No no, undo that" opens as a refusal does.
        if likeliest == Plain.FORBID and _ends_in_undo(self._ctx, self._text):
            self._force(Intent.UNDO)
        if likeliest in (Intent.NO, Plain.FORBID) and objects_to_appointment(self._ctx, self._text):
            self._force(Intent.UNDO)

    def _asks_about_a_note(self) -> bool:
        """Whether, taken as a question, it has a subject that some note is about."""
        if self._weights[Plain.QUESTION] < _MAY_BE_A_QUESTION:
            return False
        brings_a_figure = any(not word.isalpha() for word in words(self._timeless))
        subjects = self._wording.slots(self._text, self._ctx.lang, Plain.QUESTION).get("thing", ())
        return not brings_a_figure and self._is_about_a_note(" ".join(subjects))

    def _is_about_a_note(self, subject: str) -> bool:
        """Whether one note holds all that the subject names, and something that the text lacks."""
        terms = matching.terms(subject, self._ctx.lang, without=matching.asking_words())
        if not terms:
            return False
        said = set(words(self._text))
        notes = self._ctx.things([term.word for term in terms], ["note"])
        return any(
            matching.coverage(terms, held) >= matching.MISSPELT and not said.issuperset(held)
            for held in (words(note.text) for note in notes)
        )

    def _favour(self, intent: str, log_odds: float) -> None:
        self._weights[intent] *= math.exp(log_odds)

    def _force(self, intent: str) -> None:
        self._weights[intent] = self._weights.get(intent, 0) + _FORCED

    def _merge(self, *intents: str, into: str) -> None:
        merged = sum(self._weights.pop(each, 0) for each in intents)
        self._weights[into] = self._weights.get(into, 0) + merged


def objects_to_appointment(ctx: Context, refusal: str) -> bool:
    """A few words of refusal take back the reminder just made of a bare appointment."""
    return ctx.frame.intent == Intent.APPOINTMENT and len(words(refusal)) <= _LONGEST_OBJECTION


def _opens_as_a_note(ctx: Context, text: str) -> bool:
    """In "note: delete the old backups", what follows is the note, whatever its verb."""
    first, second, *_ = [*words(text), "", ""]
    is_rec = any(command.name == "rec" for command in ctx.registry.tags.get(first, ()))
    return is_rec and not second.isdecimal()


def _ends_in_undo(ctx: Context, text: str) -> bool:
    rest = dropwhile(listed("no").__contains__, words(text))
    call = ctx.registry.match_sentence(" ".join(rest))
    return call is not None and call.command.name == "undo"


def _is_a_bare_correction(text: str, lang: str) -> bool:
    """As "no it's 4521": a refusal or an apology, and then one figure."""
    openers = listed("no") | listed("apologies")
    said, terms = words(text), matching.terms(text, lang, without=openers)
    return bool(said) and said[0] in openers and len(terms) == 1 and not terms[0].word.isalpha()
