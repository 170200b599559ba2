"""A text as one language sees it: the classes of words that start at each token."""

from functools import cached_property

from bro.language.dates.parsing.tokens import Token
from bro.language.dates.parsing.vocabulary import Meaning, Vocabulary

Found = tuple[int, Meaning]  # where the words end, and what they mean

# A time may be followed by these without being part of a longer noun phrase.
_SMALL = (
    "link",
    "and",
    "or",
    "cue",
    "filler",
    "at",
    "on",
    "in",
    "from",
    "until",
    "except",
    "instead_of",
    "because",
    "moving",
    "stand_in",
)
_SHORT = ("short_unit", "short_meridiem")


class Words:
    def __init__(self, text: str, tokens: list[Token], vocabulary: Vocabulary) -> None:
        self.text = text
        self.tokens = tokens
        self.vocabulary = vocabulary
        self.slips = {
            position: meant
            for position, token in enumerate(tokens)
            if token.is_word and (meant := vocabulary.mended(token.text))
        }
        self._spellings = tuple(self.slips.get(at, each.text) for at, each in enumerate(tokens))
        self.starting = [*map(self._look_up, range(len(tokens))), {}]

    @cached_property
    def _ending(self) -> list[dict[str, int]]:
        """Where the longest words of each class that end at each token start."""
        ending: list[dict[str, int]] = [{} for _ in self.starting]
        for start, classes in enumerate(self.starting):
            for name, found in classes.items():
                for end, _ in found:
                    ending[end].setdefault(name, start)
        return ending

    def __len__(self) -> int:
        return len(self.tokens)

    def source(self, start: int, end: int) -> str:
        """These tokens as they were typed."""
        return self.text[self.tokens[start].start : self.tokens[end - 1].end] if end > start else ""

    def starts(self, position: int, *names: str) -> bool:
        return not self.starting[position].keys().isdisjoint(names)

    def past(self, position: int, *names: str) -> int:
        """Where the longest words of these classes that start here end, or else `position`."""
        found = self.starting[position]
        return max((end for name in names for end, _ in found.get(name, ())), default=position)

    def back(self, position: int, *names: str) -> int:
        """Where the longest words of these classes that end here start, or else `position`."""
        ending = self._ending[position]
        return min([position, *(ending[name] for name in names if name in ending)])

    def follows(self, position: int, *names: str) -> bool:
        return not self._ending[position].keys().isdisjoint(names)

    def holds(self, name: str, start: int = 0, end: int | None = None) -> bool:
        return any(name in classes for classes in self.starting[start:end])

    def has_gap(self, position: int, gap: str) -> bool:
        """Whether this is what parts the token from the one before."""
        return position < len(self.tokens) and self.tokens[position].gap == gap

    def back_over(self, position: int, *names: str) -> int:
        """Where a row of any words of these classes that ends here starts."""
        while (start := self.back(position, *names)) < position:
            position = start
        return position

    def past_all(self, position: int, *names: str) -> int:
        """Where a row of any words of these classes that starts here ends."""
        while (end := self.past(position, *names)) > position:
            position = end
        return position

    def is_pause(self, position: int) -> bool:
        """Whether what stands here cannot be a noun that the words before it describe."""
        if position == len(self) or not self.tokens[position].is_word:
            return True
        return self.starts(position, *_SMALL)

    def is_measured(self, position: int) -> bool:
        """Whether a number just before this token would have it as its unit."""
        if self.starts(position, "meridiem") and self.has_gap(position, ""):
            return True  # so that the 9 of "Friday 9am" is no day
        return self.starts(position, "measure", "unit", "times", "h")

    def is_counted(self, position: int) -> bool:
        """Whether a number just before this token would count it, as in "15 push-ups" or "3 kg"."""
        if position == len(self):
            return False
        if self.is_measured(position):
            return True
        word = self.tokens[position].text
        is_unknown = word not in self.vocabulary.words and position not in self.slips
        return is_unknown and len(word) > 3 and word.endswith(self.vocabulary.plural_endings)

    def _has_its_dot(self, end: int) -> bool:
        """Whether an abbreviation ends here, before a dot that may not end the sentence."""
        if end + 1 >= len(self.tokens) or self._spellings[end] != "." or self.tokens[end].gap:
            return False
        return self.vocabulary.has(self._spellings[end - 1], "abbreviation")

    def _look_up(self, start: int) -> dict[str, list[Found]]:
        found: dict[str, list[Found]] = {}
        for end in range(start + 1, len(self.tokens) + 1):
            phrase = self._spellings[start:end]
            for name, meaning in self.vocabulary.entries.get(phrase, ()):
                if not (name in _SHORT and self.has_gap(end, "'")):  # "à 8 m'appeler"
                    found.setdefault(name, []).append((end, meaning))
                    if self._has_its_dot(end):
                        found[name].append((end + 1, meaning))
            if phrase not in self.vocabulary.prefixes:
                break
        token = self.tokens[start]
        if token.is_digits:
            found["digits"] = [(start + 1, token.text)]
        elif token.is_sign:
            found[token.text] = [(start + 1, None)]
        return found
