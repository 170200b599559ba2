"""Runs that only qualify a time, and that a subject may hold as well.

"The rest of the week" ends a series, but not in "plan the rest of the week". "Not Friday" bears on
a reminder, but not in "tell Ana that it is not Friday".
"""

from collections.abc import Sequence

from bro.language.dates.parsing.phrases import Phrase, opens
from bro.language.dates.parsing.runs import Run
from bro.language.dates.parsing.words import Words


def is_of_the_subject(words: Words, run: Run, runs: Sequence[Run]) -> bool:
    """Whether it stands alone, and the other `runs` leave it nothing to qualify."""
    if len(run.phrases) > 1:
        return False
    others = [each.mention for each in runs if each is not run and not each.is_solitary]
    names_a_day = any(each.names_a_day or each.is_delay for each in others)
    names_an_hour = any(each.hour is not None or each.is_delay for each in others)
    repeats = any(each.repeats for each in others)
    match run.phrases[0].symbol:
        case "denial" if run.mention.denied[0].hour is not None and not names_an_hour:
            return False  # a usual hour is not taken while the subject names one
        case "loose_rhythm":
            return not others or names_a_day or repeats
        case "remainder" | "denial":
            is_needless = not others or (names_a_day and not repeats)
            return is_needless and not opens(words, run.start)
    return False


def told_denial(words: Words, run: Run) -> Phrase | None:
    """The denial that opens this run, if the subject may say it: "tell Ana I can't do Monday"."""
    first = run.phrases[0]
    if first.symbol != "denial":
        return None
    is_a_sentence = words.holds("unable", first.start, first.end)
    return first if is_a_sentence or not opens(words, first.start) else None


def may_be_of_the_subject(words: Words, run: Run) -> bool:
    """Whether the owner is asked about it, when it stands apart from the time."""
    if len(run.phrases) > 1 or opens(words, run.start):
        return False
    if run.phrases[0].symbol == "remainder":
        return run.mention.until is not None and run.mention.until.month is None
    return run.phrases[0].symbol == "loose_rhythm"
