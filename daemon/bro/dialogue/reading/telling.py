"""Whether a sentence has the words that tell its command, in log-odds.

The figures were chosen as those of `evidence` were.
"""

from bro.dialogue.reading.parse import Parse
from bro.dialogue.reading.references import without_times
from bro.features.command import Effect
from bro.features.context import Context
from bro.language import dates, matching, mood
from bro.language.sentence import Intent
from bro.models.intents.vocabulary import Vocabulary
from bro.text import words

# A command that only shows, or that asks first, is safe once every word is accounted for. Most
# have few examples, which the networks hold against them.
_ACCOUNTED_FOR = 2.0
_UNKNOWN_WORD = 1.4
# These have many, and take any subject.
_OPEN_ENDED: dict[str, float] = {Intent.AGENDA: -0.5, Intent.LIST_SHOW: 0.0}
_UNKNOWN_IN_OPEN_ENDED = 0.7
# A time and no word that asks for anything: most are appointments, and some are timetables.
_ONLY_TIMED = 0.8
_ONLY_DATED = 1.6
_MOST_UNKNOWN = 3
_UNTOLD_CHANGE = 4.5
_UNTOLD_ACTION = 2.0
_LIKELY = 0.5
_VERY_LIKELY = 0.75
_UNTOLD_SHOWING = 1.6
_FOLLOW_UPS = (Intent.MORE, Intent.UNDO, Intent.KEEP_THAT)


def weight(ctx: Context, parse: Parse, vocabulary: Vocabulary) -> float:
    """A command needs a word that tells it, and strange words count against showing."""
    sentence, command = parse.sentence, parse.command
    assert command is not None
    intent = sentence.intent
    if intent in _FOLLOW_UPS or intent not in vocabulary.known:
        return 0.0
    timeless = without_times(sentence, ctx.lang)
    said = words(timeless)
    if command.acts_on:
        is_asked_for = timeless != sentence or vocabulary.is_told(intent, said)
        return 0.0 if is_asked_for or sentence.confidence > _LIKELY else -_UNTOLD_ACTION
    is_change = command.effect is not Effect.READS and not command.erases
    if is_change and vocabulary.is_told(intent, said):
        return 0.0
    kinds = ctx.registry.kinds_of(command.feature)
    own = {word for thing in ctx.things(said, kinds) for word in words(thing.group)}
    names_own = any(matching.closeness(term, own) for term in matching.terms(timeless, ctx.lang))
    # A place whose zone is known tells its command as well as any verb.
    is_told = names_own or vocabulary.is_told(intent, said) or bool(sentence.slot("place"))
    has_time = timeless != sentence
    if is_change:
        if is_told or ":" in timeless or "\n" in sentence:
            return 0.0
        if {span.kind for span in dates.spans(sentence, ctx.lang)} == {"day"}:
            return -_ONLY_DATED
        return -_ONLY_TIMED if has_time else -_UNTOLD_CHANGE
    elsewhere = {*own, *words(" ".join(sentence.slots(*sentence.tagged)))}
    terms = [term.word for term in matching.terms(timeless, ctx.lang, without=elsewhere)]
    unknown = min(len(vocabulary.unknown(intent, terms)), _MOST_UNKNOWN)
    if intent in _OPEN_ENDED:
        if sentence.confidence > _VERY_LIKELY:  # then they are only the owner's story
            unknown = 0
        by_words = _OPEN_ENDED[intent] - unknown * _UNKNOWN_IN_OPEN_ENDED
        is_told |= has_time and (len(terms) <= 1 or mood.is_question(sentence))
    else:
        by_words = _ACCOUNTED_FOR - unknown * _UNKNOWN_WORD
    return by_words if is_told or intent == Intent.HELP else by_words - _UNTOLD_SHOWING
