"""What a text is if it is no command: something to keep, a question, or only talk."""

from collections.abc import Mapping

from bro.features.command import Effect
from bro.features.context import Context
from bro.language import mood
from bro.language.sentence import Intent, Plain
from bro.text import words

# Keeping a note too many costs less than losing one.
_KEEPING_BIAS = 2.0
# A whole sentence with no word that asks is kept, unless it is this likely to be a question.
_LONGEST_FRAGMENT = 5
_SURE_QUESTION = 0.9
_TALK = (Intent.YES, Intent.NO, Intent.UNDO, Intent.KEEP_THAT)


def kind_of(ctx: Context, text: str, chances: Mapping[str, float]) -> tuple[Plain, float]:
    """With its probability."""
    if mood.agrees(text) is not None:  # to nothing that is open
        return Plain.CHATTER, 1.0
    weights = _plain_weights(ctx, text, chances)
    jotting = max(Plain.STATEMENT, Plain.PASTED, key=weights.__getitem__)
    weights[jotting] = weights.pop(Plain.STATEMENT) + weights.pop(Plain.PASTED)
    leaning = dict(weights)
    if jotting is Plain.STATEMENT and text.rstrip().endswith("?"):
        leaning[jotting] /= _KEEPING_BIAS**2
    elif len(words(text)) > _LONGEST_FRAGMENT and not mood.hints_at_a_question(text):
        if weights[Plain.QUESTION] < _SURE_QUESTION:
            leaning[jotting] += leaning.pop(Plain.QUESTION)
        leaning[jotting] *= _KEEPING_BIAS
    elif max(weights, key=weights.__getitem__) is not Plain.QUESTION:
        leaning[jotting] *= _KEEPING_BIAS
    kind = max(leaning, key=leaning.__getitem__)
    return kind, weights[kind] / sum(weights.values())


def _plain_weights(ctx: Context, text: str, chances: Mapping[str, float]) -> dict[Plain, float]:
    """A reading that could not be carried out leaves either a question or something to keep."""
    is_question = mood.is_question(text)
    weights = {each: chances.get(each, 0.0) for each in Plain}
    for intent in chances.keys() - weights.keys():
        commands = ctx.registry.by_intent.get(intent, ())
        if intent in _TALK:
            weights[Plain.CHATTER] += chances[intent]
        elif is_question or any(each.effect is Effect.READS for each in commands):
            weights[Plain.QUESTION] += chances[intent]
        else:
            weights[Plain.STATEMENT] += chances[intent]
    return weights
