"""Which of a correction's times is the new one, which the old, and which only explains."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bro.language.dates.mention import Mention
from bro.language.dates.parsing.merging import merged
from bro.language.dates.parsing.phrases import correction_before, is_cued
from bro.language.dates.parsing.runs import Run
from bro.language.dates.parsing.words import Words

_STOPS = (",", ".", ";", ":", "!", "?", "(", ")", "\n")
_AROUND = ("filler", "correction", "same_time", "same_day", "just", "too", "for", "loose_at", "and")


@dataclass(frozen=True)
class Roles:
    new: list[Run]
    old: list[Run]
    reasons: list[Run]  # "because Friday is full"

    @property
    def others(self) -> list[Run]:
        return self.old + self.reasons


def roles_in(words: Words, runs: Sequence[Run]) -> Roles:
    reasons = [run for run in runs if _is_a_reason(words, run, runs)]
    runs = [run for run in runs if run not in reasons]
    old = [run for run in runs if _is_replaced(words, run, runs)]
    new = [run for run in runs if run not in old]
    if any(run.is_sure or run.is_solitary for run in new):
        new = [run for run in new if _is_firm(words, run)]
    for run in new[:]:
        rivals = [each for each in new if each is not run and _are_rivals(run, each)]
        if any(_weight(words, each) > _weight(words, run) for each in rivals):
            new.remove(run)
            (old if run.start < rivals[-1].start else reasons).append(run)
    return Roles(new, old, reasons)


def roles_of_a_denial(words: Words, runs: Sequence[Run]) -> Roles | None:
    """Those of "not tomorrow, Monday". None if the `runs` say anything less plain."""
    if len(runs) != 1 or len(runs[0].mention.denied) != 1:
        return None
    [run] = runs
    [old] = run.mention.denied
    if old.is_timed or old.repeats or run.mention.repeats:
        return None
    if len(run.phrases) == 1 and not words.starts(run.start, "not"):  # "mañana no"
        return Roles([], [replace(run, mention=old)], [])
    new = run.mention.in_place_of_the_denied()
    if not new.is_dated:
        return None
    return Roles([replace(run, mention=new.but(denied=()))], [replace(run, mention=old)], [])


def _explains_a_move(words: Words, run: Run, runs: Sequence[Run]) -> bool:
    """As the rhythm of "it rains all week, so put it off a week" does."""
    moves = (each for each in runs if each.start > run.end and not each.mention.repeats)
    return run.mention.repeats and any(
        words.holds("therefore", run.end, each.start)
        and bool(each.mention.length or each.mention.offset or each.mention.is_dated)
        for each in moves
    )


def _is_a_reason(words: Words, run: Run, runs: Sequence[Run]) -> bool:
    """Whether it stands in a clause that explains a time outside that clause."""
    if _explains_a_move(words, run, runs):
        return True
    start = run.start
    while start > 0 and not words.follows(start, "because", *_STOPS):
        start -= 1
    if not words.follows(start, "because") or _is_asked_for(words, run):
        return False
    if _is_its_whole_clause(words, run, start):
        return False
    is_told_before = any(each.end <= start for each in runs)
    return is_told_before or any(_weight(words, each) > 0 for each in runs if each is not run)


def _is_replaced(words: Words, run: Run, runs: Sequence[Run]) -> bool:
    """As in "instead of 7pm", or the first of "from Thursday to Friday"."""
    if _is_negated(words, run):
        if not words.starts(words.back(run.start, "instead_of"), "correction"):
            return len(runs) > 1 or not words.follows(run.start, "from")
        # "No Friday, I am out on Thursday" negates nothing.
        others = [each for each in runs if each is not run]
        return any(_are_rivals(run, each) and _weight(words, each) > 0 for each in others)
    later = [each for each in runs if each.start > run.start and not _is_negated(words, each)]
    is_announced = any(
        words.starts(each.start, "to") or words.follows(each.start, "to") for each in later
    )
    weight = _weight(words, run)
    has_rival = any(_are_rivals(run, each) and _weight(words, each) >= weight for each in later)
    return is_announced and (has_rival or run.mention.start is not None)


def _is_negated(words: Words, run: Run) -> bool:
    return words.follows(words.back(run.start, "just"), "instead_of")


def _are_rivals(one: Run, other: Run) -> bool:
    first, second = sorted((one, other), key=lambda run: run.start)
    return merged(first.mention, second.mention) is None or _names_two_days(
        first.mention, second.mention
    )


def _names_two_days(first: Mention, second: Mention) -> bool:
    """Apart, "tomorrow" and "Sunday" are seldom one day."""
    return (first.days is not None and second.is_a_weekday_alone) or (
        second.days is not None and first.is_a_weekday_alone
    )


def _weight(words: Words, run: Run) -> int:
    """How plainly it is given as the new time."""
    start = words.back_over(run.start, *_AROUND)
    is_alone = (start == 0 or words.follows(start, *_STOPS)) and _is_its_whole_clause(
        words, run, start
    )
    return 2 * (_is_asked_for(words, run) + is_alone) + _is_announced(words, run)


def _is_announced(words: Words, run: Run) -> bool:
    is_a_target = words.starts(run.start, "to") or words.follows(run.start, "to")
    return is_a_target or _is_asked_for(words, run)


def _is_asked_for(words: Words, run: Run) -> bool:
    if words.follows(run.start, "postponing", "moving") or is_cued(words, run.start):
        return True
    start = correction_before(words, run.start)
    # In "Friday rather, Thursday is full", the word goes with what stands before it.
    return start is not None and not (
        start > 0 and words.starts(start, "correction") and words.follows(run.start, *_STOPS)
    )


def _is_its_whole_clause(words: Words, run: Run, start: int) -> bool:
    end = words.past_all(run.end, *_AROUND)
    is_last = end == len(words) or words.starts(end, "because", *_STOPS)
    return is_last and words.back_over(run.start, *_AROUND) <= start


def _is_firm(words: Words, run: Run) -> bool:
    """Beside a plain time, the 2 of "move reminder 2 to Friday" is none, nor is "I am"."""
    if run.is_sure or run.is_solitary:
        return True
    is_a_bare_number = run.end - run.start == 1 and words.starts(run.start, "digits", "cardinal")
    if run.mention.hour is not None and not is_a_bare_number:
        return True
    return _is_announced(words, run) and _is_its_whole_clause(words, run, run.start)
