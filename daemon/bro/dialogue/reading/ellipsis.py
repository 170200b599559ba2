"""A question that leans on the last one: "and Hugo's?", "what is her address?"."""

from collections.abc import Callable

from bro.features.context import Context
from bro.language import matching
from bro.language.sentence import Intent, Plain, Sentence
from bro.language.wordlists import listed
from bro.text import words

# Tags a text's slots, as if it had that intent.
Tag = Callable[[str, str], Sentence]


def asked_again(ctx: Context, text: str, tag: Tag) -> Sentence | None:
    """The last question, about the thing that this text names instead."""
    earlier = _last_subjects(ctx, tag)
    if earlier is None:
        return None
    subjects = tag(text, Intent.MORE).slots("thing", "item")
    if _points_back(text) and earlier:
        return _about(earlier, " ".join(subjects) or text)
    subject, question = " ".join(subjects) or text, ctx.frame.text
    replaced = (_names_among(earlier) or earlier or [""])[-1]
    question = question.replace(replaced, subject) if replaced else f"{question} {subject}"
    return Sentence(question, Plain.QUESTION, {"thing": [subject]})


def completed(ctx: Context, question: Sentence, tag: Tag) -> Sentence:
    """With the person of the last question, if it only says "her" or "his"."""
    if not _points_back(question):
        return question
    names = _names_among(_last_subjects(ctx, tag) or [])
    return _about(names, question) if names else question


def _last_subjects(ctx: Context, tag: Tag) -> list[str] | None:
    frame = ctx.frame
    if frame.intent != Plain.QUESTION or not frame.text:
        return None
    names = [word for word in frame.text.split() if matching.names_in(f"of {word} of")]
    named = matching.names_in(frame.text)
    tagged = tag(frame.text, Plain.QUESTION).slots("thing")
    return [*tagged, *(each for each in names if named.intersection(words(each)))]


def _points_back(text: str) -> bool:
    return not listed("possessives").isdisjoint(words(text)) and not matching.names_in(text)


def _names_among(subjects: list[str]) -> list[str]:
    return [each for each in subjects if each[:1].isupper()]


def _about(subjects: list[str], asked: str) -> Sentence:
    subject = (_names_among(subjects) or subjects)[-1].strip("?!,. ")
    return Sentence(f"{asked} {subject}", Plain.QUESTION, {"thing": [subject]})
