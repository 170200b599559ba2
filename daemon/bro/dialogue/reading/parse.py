"""What every way of reading a message gives: a tag, a template, a lesson, the margin or a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from bro.features.answers import Thing
from bro.features.command import Call, Command
from bro.jsonio import Json
from bro.language.sentence import Plain, Sentence


class Via(StrEnum):
    TAG = "tag"
    PATTERN = "pattern"
    LESSON = "lesson"
    MARGIN = "margin"
    CLOSE_CALL = "close_call"
    MODEL = "model"
    NONE = "none"


@dataclass(frozen=True)
class Candidate:
    """One of several things that a sentence may name, with what would be done to it."""

    thing: Thing
    call: Call


@dataclass(frozen=True)
class Parse:
    """`command` is what the sentence was taken for. It can run only if there are `calls`.

    Attributes:
        candidates: What to choose from, when the thing meant is not certain.
        is_lost: It asks for something to be done to a thing that does not exist.
        doubt: The question that must get a yes first, if its reader has one.
    """

    sentence: Sentence
    via: Via = Via.NONE
    command: Command | None = None
    calls: Sequence[Call] = ()
    candidates: Sequence[Candidate] = ()
    margin: float | None = None
    is_lost: bool = False
    doubt: str = ""

    @property
    def tag(self) -> str | None:
        """Of the command that the text goes to. A close call goes to none."""
        return self.command.tag if self.command and self.via is not Via.CLOSE_CALL else None

    @property
    def arguments(self) -> dict[str, Json] | None:
        return self.calls[0].arguments if self.calls else None

    @property
    def fallback(self) -> str | None:
        """What becomes of a text that goes to no command."""
        if self.command is not None:
            return None
        if self.sentence.is_jotting:
            return "note"
        return "lookup" if self.sentence.intent == Plain.QUESTION else None
