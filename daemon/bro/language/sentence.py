"""A sentence as it was read, and the intents that the core knows by name."""

from collections.abc import Mapping, Sequence
from enum import StrEnum


class Plain(StrEnum):
    """The ways of asking for no command."""

    STATEMENT = "statement"
    PASTED = "pasted"  # someone else's text, whose orders are not the owner's
    QUESTION = "question"  # about something that the owner may have noted
    CHATTER = "chatter"
    REQUEST = "request"  # for something that no command does
    FORBID = "forbid"  # says not to do something, or only wonders about it
    NO_SUCH_THING = "no_such_thing"  # would change something that the owner does not have
    UNKNOWN_TAG = "tag"


class Intent(StrEnum):
    """The learnt intents that the dialogue weighs against one another.

    It knows what each means, and not which feature serves it.
    """

    # About the last exchange
    YES = "yes"
    NO = "no"
    UNDO = "undo"
    MORE = "more"
    KEEP_THAT = "keep_that"
    # About a thing of any kind
    CHANGE = "change"
    COMPLETE = "complete"
    REMOVE = "remove"
    REOPEN = "reopen"
    SKIP = "skip"
    SUSPEND = "suspend"
    # Those that are easily taken for a jotting, or for one of the above
    REC = "rec"
    RESET = "reset"
    FORGET = "forget"
    REMIND = "remind"
    APPOINTMENT = "appointment"
    AGENDA = "agenda"
    REMINDERS = "reminders"
    LIST_ADD = "list_add"
    LIST_SHOW = "list_show"
    HELP = "help"


class Sentence(str):
    """One request, as it was typed, with what was made of it.

    Args:
        text: The owner's words.
        intent: What it asks for: a command's intent, or one of `Plain`.
        slots: The spans that were tagged, by the name of their slot.
        confidence: The probability of that intent.
        given: The arguments of the template that it fits, if it fits one.
    """

    intent: str
    tagged: Mapping[str, Sequence[str]]
    confidence: float
    given: Mapping[str, object]

    def __new__(
        cls,
        text: str,
        intent: str = "",
        slots: Mapping[str, Sequence[str]] | None = None,
        confidence: float = 1.0,
        given: Mapping[str, object] | None = None,
    ) -> "Sentence":
        sentence = super().__new__(cls, text)
        sentence.intent = intent
        sentence.tagged = slots or {}
        sentence.confidence = confidence
        sentence.given = given or {}
        return sentence

    def slots(self, *names: str) -> list[str]:
        """Every span tagged with one of those `names`."""
        return [span for name in names for span in self.tagged.get(name, ())]

    def slot(self, name: str) -> str | None:
        """The spans tagged `name`, joined by spaces, or None."""
        return " ".join(self.slots(name)) or None

    @property
    def is_jotting(self) -> bool:
        """Whether it only tells something."""
        return self.intent in (Plain.STATEMENT, Plain.PASTED)

    @property
    def may_be_a_caption(self) -> bool:
        """Whether it could label a file. A bare "insurance card" reads as almost anything."""
        is_plain = self.intent not in (Plain.CHATTER, Plain.UNKNOWN_TAG)
        return is_plain and "?" not in self
