"""Which of a text's runs make its time, and which belong to its subject."""

from dataclasses import replace

from bro.clock import DAY
from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.asides import is_of_the_subject, may_be_of_the_subject
from bro.language.dates.parsing.bare_lengths import as_meant
from bro.language.dates.parsing.languages import Parse
from bro.language.dates.parsing.merging import merged
from bro.language.dates.parsing.phrases import correction_before, is_cued, opens
from bro.language.dates.parsing.runs import Run, is_subject_mark, past_glue

_LONGEST_JOINER = 5  # tokens
_NEAR_HOURS = 3
_CLAUSE_SIGNS = (",", ".", ";", "!", "\n")


class Choice:
    """The time of a text, the runs that it `used`, and the tokens that are `plain` text."""

    def __init__(self, parse: Parse) -> None:
        self._words = parse.words
        self.mention = Mention()
        self.used: list[Run] = []
        self.plain: set[int] = set()
        runs = self._before_the_colon([as_meant(parse.words, run) for run in parse.runs])
        runs = self._without_asides(runs)
        times = [run for run in runs if not run.is_solitary]
        self._lengths = {run.start: run.end for run in runs if run.is_solitary}
        if times:
            self._main = self._main_of(times)
            self._use(self._main, self._main.mention)
            for run in times:
                if run is not self._main:
                    self._consider(run)
            for run in runs:
                if run.is_solitary:
                    self._consider_a_length(run)
            self._check_the_hour(times)
        self.used.sort(key=lambda run: run.start)

    def _before_the_colon(self, runs: list[Run]) -> list[Run]:
        """All that follows a time and a colon is the subject."""
        for place, run in enumerate(runs):
            is_whole = run.mention.is_timed or run.mention.is_delay or place > 0
            is_alone = not any(each.mention.is_timed for each in runs[place + 1 : place + 2])
            if is_subject_mark(self._words, run.end) and (is_whole or is_alone):
                self.plain.update(range(run.end, len(self._words)))
                return runs[: place + 1]
        return runs

    def _without_asides(self, runs: list[Run]) -> list[Run]:
        asides = [run for run in runs if is_of_the_subject(self._words, run, runs)]
        self.plain.update(place for run in asides for place in range(run.start, run.end))
        return [run for run in runs if run not in asides]

    def _main_of(self, runs: list[Run]) -> Run:
        """The one that follows "remind me", or else the first that is not part of a noun phrase."""
        words = self._words

        def rank(run: Run) -> tuple[bool, bool, bool, bool]:
            is_firm = run.is_sure or run.phrases[0].symbol != "bare_delay"
            names_a_time = run.mention.is_dated or run.mention.is_timed or run.mention.repeats
            is_free = not self._is_attached(run) and not self._is_shaky(run)
            return names_a_time and is_firm, is_cued(words, run.start), self._is_asked(run), is_free

        return max(runs, key=rank)

    def _is_asked(self, run: Run) -> bool:
        """Whether it follows a cue, or any verb that may be one: "holler at me at 7"."""
        words = self._words
        is_exact = run.mention.is_timed or run.mention.is_delay
        if not is_exact or not words.follows(run.start, "me"):
            return is_cued(words, run.start)
        return is_cued(words, run.start) or not words.holds("cue")

    def _consider(self, run: Run) -> None:
        ours, theirs = self.mention, run.mention
        is_later = run.start > self._main.start
        joint = merged(ours, theirs) if is_later else merged(theirs, ours)
        joiner = self._joiner(run)
        if self._may_be_negated(run):
            self._doubt(run, rival=ours.amended(theirs))
        elif joiner == "correction" or (joint is None and self._takes_back(run)):
            self._correct(run)
        elif joiner == "instead_of" and joint is None:
            self._use(run, ours)
        elif joint is None and self._is_a_lead(run):
            self._use(run, self._with_lead(run))
        elif joint is None and joiner in ("and", "or", "none"):
            self._consider_a_neighbour(run, joiner)
        elif joiner is None and self._is_the_subjects(run, is_later, joint):
            self.plain.update(range(run.start, run.end))
        elif joint is None:
            self._doubt(run, rival=ours.amended(theirs))
        elif may_be_of_the_subject(self._words, run) or (
            joiner is None and self._may_be_the_subjects(run, is_later)
        ):
            self.mention = joint
            self._doubt(run, rival=ours)
        else:
            self._use(run, joint)

    def _may_be_negated(self, run: Run) -> bool:
        """ "El lunes, no el martes" may mean either day, since "no" also corrects."""
        words = self._words
        start = words.back(run.start, "instead_of")
        is_either = start < run.start and words.starts(start, "correction")
        names_days = run.mention.is_dated or bool(run.mention.weekdays)
        return is_either and words.follows(start, ",") and names_days

    def _takes_back(self, run: Run) -> bool:
        """As the end of "at five to ring Ana, no wait, at six" does."""
        is_a_correction = correction_before(self._words, run.start) is not None
        return is_a_correction and run.start > self._main.start and self._words.is_pause(run.end)

    def _correct(self, run: Run) -> None:
        ours, theirs = self.mention, run.mention
        if ours.hour is not None and theirs.hour is not None and not theirs.period:
            is_near = abs(ours.hour % 12 - theirs.hour % 12) <= _NEAR_HOURS
            half = "pm" if ours.hour > 12 and not theirs.is_24h else ours.period
            theirs = replace(theirs, period=half if is_near else None)  # "at 8pm, no, 9"
        self._use(run, ours.amended(theirs))

    def _check_the_hour(self, runs: list[Run]) -> None:
        """A usual hour is not taken while the subject names one."""
        ours = self.mention
        if ours.hour is not None or ours.is_delay or ours.step:
            return
        for run in runs:
            if run not in self.used and run.mention.hour is not None:
                self._doubt(run, rival=ours.amended(run.mention))

    def _consider_a_neighbour(self, run: Run, joiner: str) -> None:
        ours, theirs = self.mention, run.mention
        is_hour_alone = theirs.hour is not None and not (theirs.is_dated or theirs.repeats)
        if joiner == "and" and not (ours.is_delay or theirs.is_delay):
            self._use(run, replace(ours, also=(*ours.also, theirs)))
        elif joiner == "none" and ours.until and is_hour_alone:  # "until Friday, 6pm"
            self._use(run, replace(ours, until=replace(ours.until, **theirs.filled())))
        elif joiner == "none" and _is_whole(ours) and not self._words.is_pause(run.end):
            self.plain.update(range(run.start, run.end))  # "tomorrow 9am Monday report"
        else:
            self._doubt(run, rival=ours.amended(theirs))

    def _is_a_lead(self, run: Run) -> bool:
        """ "Thursday at 3pm … the day before at 8pm" names two hours, and rings at the second."""
        ours, theirs = self.mention, run.mention
        if run.start < self._main.start and ours.offset and ours.is_timed:
            return theirs.is_dated and not ours.is_dated
        offset = theirs.offset or ours.offset
        is_in_days = offset is not None and not offset.seconds
        is_own = theirs.offset is not None or self._joiner(run) is not None
        return is_in_days and is_own and theirs.is_timed and not theirs.is_dated

    def _with_lead(self, run: Run) -> Mention:
        lead, event = run.mention, self.mention
        if run.start < self._main.start:
            lead, event = event, lead
        offset = (lead.offset or Length()) + (event.offset or Length())
        return replace(event, **lead.hour_part, period=lead.period, offset=offset)

    def _is_the_subjects(self, run: Run, is_later: bool, joint: Mention | None) -> bool:
        words, ours, theirs = self._words, self.mention, run.mention
        if run.phrases[0].symbol == "bare_delay":
            return True
        if theirs.insists or (theirs.denied and (opens(words, run.start) or len(run.phrases) == 1)):
            return False
        if not is_later:  # the event, in "I fly on Friday at 9, remind me tomorrow at 8"
            if joint is not None and ours.repeats and _needs_a_day(ours):
                return False
            is_asked = self._is_asked(self._main)
            if ours.seconds or (_is_whole(ours) and not _bounds(theirs) and not ours.offset):
                return is_asked or self._is_attached(run)
            return joint is None and (self._is_attached(run) or (is_asked and ours.is_dated))
        is_open = ours.hour is None and (
            ours.period or (ours.is_delay and not self._is_attached(run))
        )
        if joint is not None and is_open and theirs.hour is not None:
            return False  # "tomorrow evening, call Ana at 8"
        if self._is_attached(run) and not (theirs.repeats or (ours.repeats and _bounds(theirs))):
            return True
        if _bounds(theirs) and not (theirs.repeats or ours.repeats or ours.may_repeat):
            return ours.is_dated
        if theirs.repeats or _bounds(theirs) or theirs.offset is not None:
            return False
        if ours.repeats and theirs.names_a_stretch and joint is not None:
            return False
        if theirs.period and theirs.hour is None and not theirs.is_dated:
            return ours.is_24h or ours.period is not None or bool(ours.seconds)
        is_complete = _is_whole(ours) and not (ours.repeats and _needs_a_day(ours))
        return is_complete and not self._may_replace_the_time(run)

    def _may_replace_the_time(self, run: Run) -> bool:
        """As an hour that opens a clause may, or a day that closes the text: "…, but Friday"."""
        words, theirs = self._words, run.mention
        opening = words.back(run.start, "filler", "and", "or")
        opens_a_clause = words.follows(opening, *_CLAUSE_SIGNS)
        if theirs.hour is not None and (opens_a_clause or words.follows(run.start, "and", "or")):
            return True
        is_last = words.past_all(run.end, "filler", *_CLAUSE_SIGNS) == len(words)
        is_set_apart = (opens_a_clause and run.is_sure) or words.follows(run.start, "but")
        return theirs.names_a_day and is_last and is_set_apart

    def _may_be_the_subjects(self, run: Run, is_later: bool) -> bool:
        """It would complete the time, but it may as well tell of something else."""
        words, theirs = self._words, run.mention
        if self._is_shaky(run):
            return True
        if not is_later or opens(words, run.start) or theirs.insists:
            return False
        if theirs.offset == Length() and theirs.is_timed:  # "at six that evening"
            return False
        repeats = self.mention.repeats or self.mention.may_repeat
        if theirs.offset is not None or (_bounds(theirs) and not repeats):
            return not theirs.repeats
        return theirs.is_dated and words.holds("clause", self._main.end + 1, run.start)

    def _consider_a_length(self, run: Run) -> None:
        ours, length = self.mention, run.mention.length
        joint = merged(ours, run.mention)
        is_beside = self._joiner(run) is not None or opens(self._words, run.start)
        is_announced = self._words.starts(run.start, "during", "for", "the_next", "the_plural")
        if length is None:
            may_bound = ours.repeats
        elif ours.repeats:
            may_bound = length.roughly > _step(ours) and (is_announced or is_beside)
        else:
            is_daily = ours.is_timed and length.roughly > DAY and not length.seconds
            is_a_course = bool(ours.more_hours or ours.start) or not ours.is_dated
            may_bound = is_daily and is_announced and (is_a_course or is_beside)
        if length and ours.is_delay and self._follows_a_correction(run):  # "no, 25 minutes"
            self._use(run, ours.amended(replace(length.as_delay(), phrases=1)))
        elif self._is_added(run):
            self._doubt(run, rival=None)
        elif not may_bound:
            if ours.hour is not None or ours.is_delay or is_announced:
                self.plain.update(range(run.start, run.end))
        elif joint is None:
            self._doubt(run, rival=None)
        elif (ours.repeats and length) or ours.more_hours or (is_beside and not ours.is_dated):
            self._use(run, joint)
        else:
            self.mention = joint
            self._doubt(run, rival=ours)

    def _is_added(self, run: Run) -> bool:
        """Whether this length may adjust the time just before it: "at noon, less ten minutes"."""
        words = self._words
        if words.starts(run.start, "during", "for"):
            return False
        is_in_weeks = words.follows(run.end, "unit") and (run.mention.length or Length()).days >= 14
        if is_in_weeks and words.follows(run.start, "weekday") and not self.mention.repeats:
            return True  # "Monday two weeks"
        if self.mention.is_delay and self._is_beside_a_delay(run):
            return True  # "in 3 days and 2 weeks"
        start = words.back(run.start, "plus", "minus")
        if words.starts(run.start, "part"):
            start = words.back(run.start, "and", "plus", "minus")
        return start < run.start and start in {words.past(each.end, ",") for each in self.used}

    def _is_beside_a_delay(self, run: Run) -> bool:
        start = self._words.back_over(run.start, "and", "plus", ",", ".", ";", "/")
        delays = (each for each in self.used if each.phrases[-1].mention.is_delay)
        return any(start <= each.end <= run.start for each in delays)

    def _follows_a_correction(self, run: Run) -> bool:
        """Whether only such words as "no wait" part it from a used run."""
        return correction_before(self._words, run.start) in {each.end for each in self.used}

    def _joiner(self, run: Run) -> str | None:
        """The class of the words that join it to a used run, "none", or None if it is apart."""
        words = self._words
        if self._follows_a_correction(run):
            return "correction"
        for other in self.used:
            first, second = sorted((other, run), key=lambda each: each.start)
            between = range(first.end, min(second.start, first.end + _LONGEST_JOINER))
            loose = [each for each in between if words.tokens[each].is_word]
            for name in ("instead_of", "correction", "or", "and"):
                ends = {words.past(each, name) for each in loose if words.starts(each, name)}
                is_direct = any(second.start in past_glue(words, end) for end in ends)
                is_first = bool(loose) and words.starts(loose[0], name, "filler", "correction")
                if is_direct and is_first and second is run:
                    is_negation = name == "instead_of" and words.starts(loose[0], "correction")
                    return "correction" if is_negation else name
            if second.start in self._past_glue_and_lengths(first.end):
                is_a_list = words.starts(first.end, ",") and _is_whole(run.mention)
                return "and" if is_a_list and _is_whole(other.mention) else "none"
        return None

    def _past_glue_and_lengths(self, position: int) -> set[int]:
        reached = set(past_glue(self._words, position))
        ends = [self._lengths[each] for each in reached if each in self._lengths]
        return reached.union(*(past_glue(self._words, end) for end in ends))

    def _is_attached(self, run: Run) -> bool:
        """Whether it hangs on a noun or a verb of the subject, as in "prepare for Monday"."""
        words = self._words
        if words.follows(run.start, "determiner") and not words.is_pause(run.end):
            return True
        if words.starts(run.start, "attach") and not words.starts(run.start, "starting", "until"):
            return not opens(words, run.start)
        start = words.back(run.start, "attach")
        return start < run.start and not opens(words, start)

    def _is_shaky(self, run: Run) -> bool:
        """A lone weak word before a noun, as in "sun cream"."""
        is_weak = len(run.phrases) == 1 and run.phrases[0].symbol.startswith("weak")
        return is_weak and not self._words.is_pause(run.end)

    def _use(self, run: Run, mention: Mention) -> None:
        self.mention = mention
        self.used.append(run)

    def _doubt(self, run: Run, rival: Mention | None) -> None:
        """The run stays in the subject, and the owner is asked."""
        self.plain.update(range(run.start, run.end))
        if not self.mention.unread:
            unread = self._words.source(run.start, run.end)
            self.mention = replace(self.mention, unread=unread, rival=rival)


def _is_whole(mention: Mention) -> bool:
    has_day = mention.is_dated or mention.repeats
    return mention.is_delay or (has_day and mention.is_timed)


def _bounds(mention: Mention) -> bool:
    return bool(mention.start or mention.until or mention.excepted or mention.insists) or (
        mention.ends_at is not None and mention.hour is None
    )


def _needs_a_day(mention: Mention) -> bool:
    return _step(mention) > DAY and not mention.weekdays and not mention.names_a_day


def _step(mention: Mention) -> int:
    count, unit = mention.every or (1, DAY)
    return count * unit
