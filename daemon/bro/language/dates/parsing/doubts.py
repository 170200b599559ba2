"""The words beside a time that may change it, and that no rule read. Dropping them is a guess."""

from collections.abc import Collection, Sequence

from bro.language.dates.mention import Mention
from bro.language.dates.parsing.languages import Parse
from bro.language.dates.parsing.phrases import CORRECTING, is_possessive, opens
from bro.language.dates.parsing.pointers import pointing
from bro.language.dates.parsing.runs import Run, past_glue
from bro.language.dates.parsing.tokens import binds
from bro.language.dates.parsing.zones import (
    goes_on_with_an_offset,
    looks_like_a_zone,
    names_a_zone_apart,
)

# Classes of words that name a day, or a stretch of days.
_DAYS = (
    *("weekday", "plural_weekday", "month", "days_ahead", "today_period", "weekend", "weekends"),
    *("holiday", "unsure_holiday", "day_word", "week_word", "month_word", "year_word"),
    *("working_day", "working_days", "rhythm_adjective", "numbered_quarter", "unread"),
)
_DAYS_IN_CONTEXT = ("short_weekday", "name_or_weekday", "month_or_word", "weak_days_ahead")
_HOURS = ("named_hour", "meridiem", "oclock", "period", "named_period")
# Classes of words that change the time beside them.
_BEFORE_A_TIME = (
    *("before", "after", "direction", "until", "every", "next", "previous"),
    *("between", "side", "past", "minus", "ago", "part"),
)
_AFTER_A_TIME = (
    *("later", "until", "every", "next_after", "previous_after", "minus"),
    *("ago", "after_next", "time_in", "time_after", "utc", "zone_name", "meridiem", "out_of"),
)
_BOUNDS = ("until", "except", "starting", "during", "every", "between", "through", "rest_of")
_PREPOSITIONS = (*_BOUNDS, "in", "in_month", "at", "on", "this", "next", "direction", "about")
_NUMBERS = ("digits", "cardinal", "rank")
_LOOK_AHEAD = 3


class Doubts:
    def __init__(
        self, parse: Parse, mention: Mention, used: Sequence[Run], plain: Collection[int]
    ) -> None:
        """`used` are the runs that made `mention`. `plain` tokens are known to be the subject's."""
        self._words = parse.words
        self._foreign = parse.foreign
        self._mention = mention
        self._used = used
        self._taken = {place for run in used for place in range(run.start, run.end)}
        self._loose = set(range(len(parse.words))) - self._taken - set(plain)
        self._loose -= pointing(parse.words, is_answer=False)
        self._lacks_day = not (mention.is_dated or mention.repeats)
        self._lacks_hour = mention.hour is None and not mention.seconds
        has_zone = mention.zone is not None or mention.utc_offset is not None
        self._lacks_zone = mention.hour is not None and not has_zone

    def first(self) -> str:
        """As they were typed, or empty."""
        beside = [side(run) for run in self._used for side in (self._before, self._after)]
        places = [each for each in beside if each is not None]
        places += [each for each in sorted(self._loose) if self._bears_from_afar(each)]
        return self._quoted(places[0]) if places else ""

    def _before(self, run: Run) -> int | None:
        words = self._words
        dot = words.back(words.back(run.start, ","), ".")
        if dot - 1 in self._loose and words.starts(dot, ".") and self._is_derived(dot - 1):
            return dot - 1
        end = words.back(words.back(run.start, "the"), "of", "-", "/")
        if end - 1 not in self._loose:
            return None
        start = words.back(end, *_BEFORE_A_TIME, "unit", "or", *_DAYS, *_DAYS_IN_CONTEXT)
        start = min(start, end - 1)
        is_a_noun = words.follows(start, "determiner", "the")
        if words.starts(start, *_BEFORE_A_TIME) and not is_a_noun and start not in self._taken:
            return start if not words.starts(start, "from") else None
        if start in self._foreign or (words.starts(start, "or") and self._is_time_like(start - 1)):
            return start
        if self._is_derived(end - 1) or words.follows(end, "other_one"):
            return min(end - 1, words.back(end, "other_one"))
        if words.starts(start, "part", "quarter_word") and start not in self._taken:
            return start
        if words.starts(start, "unit", "unread") and words.follows(
            start, *_PREPOSITIONS, *_NUMBERS
        ):
            return start
        if words.starts(start, "week_word", "month_word") and words.starts(start + 1, "of"):
            return start  # "the week of the 22nd"
        if words.starts(start, "rank") and words.starts(run.start, "weekday"):
            return start
        if words.starts(start, *_DAYS_IN_CONTEXT) and self._lacks_day and opens(words, start):
            return start
        return end - 1 if self._is_loose_number(end - 1, is_after=False) else None

    def _after(self, run: Run) -> int | None:
        words = self._words
        if run.phrases[-1].symbol == "zone" and goes_on_with_an_offset(words, run.end):
            return run.end
        start = words.past(run.end, ",", "(", "-", "/")
        if start not in self._loose:
            return None
        if words.starts(start, "vague_hour") and not self._lacks_hour:
            return None
        if words.starts(start, *_AFTER_A_TIME) or start in self._foreign:
            return start
        if self._is_derived(start) or self._is_taken_back(start):
            return start
        is_a_bare_rhythm = self._mention.repeats and not (
            self._mention.is_timed or self._mention.step
        )
        if is_a_bare_rhythm and words.starts(start, "therefore"):  # "it rains all week, so…"
            return start
        if self._narrows_its_day(run, start):
            return start
        if (named := words.past(start, "of")) in self._loose and self._is_derived(named):
            return named
        if self._mention.repeats and words.starts(words.past(start, "for", "during"), "rest_of"):
            return start
        past_corrections = words.past_all(start, *CORRECTING)
        if words.starts(start, "other_one") or words.starts(past_corrections, "other_one"):
            return start
        if words.starts(start, "unit") and words.follows(start, "ordinal_ending", "rank"):
            return start  # "the 3rd week"
        past_it = words.past(start, "before")
        if past_it > start and (past_it == len(words) or words.tokens[past_it].is_sign):
            return start
        if words.starts(start, "direction"):  # but not "at 6, before I leave"
            following = words.past(words.past(start, "direction"), "the")
            is_harmless = self._mention.hour is not None and not self._is_time_like(following)
            is_of_the_hour = run.phrases[-1].mention.is_timed or self._mention.repeats
            return None if is_harmless and is_of_the_hour else start
        if self._mention.repeats and words.starts(start, "except"):
            return start if not words.starts(words.past(start, "except"), "link") else None
        following = words.past(start, "and", "or", "to", "of", *_PREPOSITIONS, "for")
        if following > start and following in self._loose:
            following = words.past(following, "the")
            is_joined = words.starts(start, "and", "or", *_BOUNDS, "in", "in_month")
            if is_joined and self._is_time_like(following) and not words.is_counted(following + 1):
                return start
            if words.starts(following, "unread") and not words.starts(start, "attach", "link"):
                return following
        if words.starts(start, "unread", "unit") and words.is_pause(
            words.past(start, "unread", "unit")
        ):
            return start
        if self._mention.hour is not None and looks_like_a_zone(words, start):
            return start
        if self._is_a_fraction(start):
            return start
        if words.starts(start, *_DAYS_IN_CONTEXT) and self._lacks_day:
            return start if words.source(start, start + 1).islower() else None
        return start if self._is_loose_number(start, is_after=True) else None

    def _is_a_fraction(self, place: int) -> bool:
        """As "and a half" is, unlike "half term"."""
        words = self._words
        start = words.past(words.past(place, "and", "plus"), "article")
        is_added = words.starts(place, "and", "plus")
        return words.starts(start, "part") and (is_added or words.is_pause(start + 1))

    def _is_derived(self, place: int) -> bool:
        """Whether it is an unknown word that is made from a known one: "yesternight", "aft."."""
        words, word = self._words, self._words.tokens[place].text
        has_a_dot = words.starts(place + 1, ".") and words.has_gap(place + 1, "")
        if has_a_dot and words.vocabulary.may_be_short_for_a_time(word):
            return True
        return words.vocabulary.is_built_on_a_day(word)

    def _is_taken_back(self, place: int) -> bool:
        """As by "no wait, 25", which no rule has read."""
        words = self._words
        end = words.past_all(place, *CORRECTING)
        following = words.past(end, "at", "loose_at", "in", "the")
        is_corrected = words.holds("correction", place, end) and following in self._loose
        if not is_corrected or not self._is_time_like(following):
            return False
        if self._mention.is_delay or not words.starts(following, *_NUMBERS):
            return True
        if words.is_pause(following + 1) or following + 1 in self._taken:
            return True
        is_a_label = words.starts(place, "numbering") and place - 1 in self._taken  # "no 5 bus"
        return not is_a_label and not words.is_counted(following + 1)

    def _narrows_its_day(self, run: Run, place: int) -> bool:
        """As in "the Monday of Fair week", unlike "remind me on Monday of the bill"."""
        words, day = self._words, run.phrases[-1].mention
        following = words.past(place, "of", "of_the")
        is_open = day.is_a_weekday_alone or run.phrases[-1].symbol == "weak_day"
        if following == place or not is_open or day.month or day.days is not None:
            return False
        if words.follows(run.start, "cue", "me") or following not in self._loose:
            return False
        is_named = words.source(following, following + 1).istitle()
        is_named |= self._is_time_like(following, numbers_too=False)
        has_articles = words.starts(run.phrases[-1].start, "the") and words.starts(place, "of_the")
        return is_named or has_articles or day.nth is not None

    def _is_loose_number(self, place: int, *, is_after: bool) -> bool:
        words = self._words
        if not words.starts(place, "digits", "cardinal") or words.starts(place, "article"):
            return False
        if words.is_counted(place + 1) and place + 1 not in self._taken:
            return False
        if self._lacks_hour:
            return len(words.tokens[place].text) <= 4 or words.tokens[place].is_word
        if is_after:
            token = words.tokens[place]
            is_a_pronoun = (place + 1, 1) in words.starting[place].get("cardinal", ())  # "one"
            is_short = not is_a_pronoun if token.is_word else len(token.text) <= 4
            return is_short and words.is_pause(place + 1)
        return opens(words, place) or words.follows(place, "on", "in", "week_word")

    def _bears_from_afar(self, place: int) -> bool:
        words = self._words
        if words.starts(place, "every") and self._leads_to_a_time(place, "every"):
            return True
        if words.starts(place, "before") and words.follows(place, "cue"):
            return not self._mention.is_delay and self._mention.offset is None
        if self._mention.until and words.starts(place, "inclusive", "including", "exclusive"):
            return self._is_beside_a_day(place)
        if self._mention.repeats and words.starts(place, *_BOUNDS):
            return words.starts(place, "until") or self._leads_to_a_time(place, *_BOUNDS)
        if self._hints_at_a_rhythm(place) or self._may_be_a_part_of_today(place):
            return True
        if self._lacks_zone and names_a_zone_apart(words, place):
            return any(run.start < place for run in self._used)
        if self._is_part_of_the_subject(place):
            return False
        if self._lacks_day and self._names_a_day(place):
            return True
        if self._mention.repeats and words.starts(place, "unread"):
            return words.follows(words.back(place, "the"), *_PREPOSITIONS)
        return self._lacks_hour and self._names_an_hour(place)

    def _is_beside_a_day(self, place: int) -> bool:
        """As in "until Friday (Monday included)". That day is then no start of the series."""
        end = self._words.past(place, "inclusive", "including", "exclusive")
        days = (each for run in self._used for each in run.phrases if each.mention.is_dated)
        return any(each.end == place or each.start == end for each in days)

    def _hints_at_a_rhythm(self, place: int) -> bool:
        """As "always remind me" and "three weeks in a row" do, of a time that rings once."""
        words = self._words
        if self._mention.repeats or self._mention.may_repeat:
            return False
        if words.starts(place, "in_a_row"):
            return words.follows(place, "unit", "period", "period_or_day")
        is_by_a_cue = words.follows(place, "cue") or words.starts(
            words.past(place, "always"), "cue"
        )
        return words.starts(place, "always") and is_by_a_cue

    def _may_be_a_part_of_today(self, place: int) -> bool:
        """As "this evng" may be, just before or after an hour that is am or pm."""
        words, mention = self._words, self._mention
        is_open = mention.hour is not None and not (mention.period or mention.is_24h)
        if not (is_open and self._lacks_day and words.starts(place, "this")):
            return False
        is_beside = place - 1 in self._taken or place + 2 in self._taken
        return is_beside and place + 1 in self._loose and not words.starting[place + 1]

    def _is_part_of_the_subject(self, place: int) -> bool:
        words = self._words
        if is_possessive(words, place + 1) or words.follows(place, "determiner"):
            return True
        before = words.back(place, "the")
        return words.follows(before, "attach") and not opens(words, words.back(before, "attach"))

    def _names_a_day(self, place: int) -> bool:
        words = self._words
        if place in self._foreign or self._is_a_numeric_date(place):
            return True
        if words.starts(place, *_DAYS_IN_CONTEXT):
            return words.follows(place, "digits", *_PREPOSITIONS) or words.starts(
                place + 1, "digits"
            )
        if words.starts(place, "holiday", "weekend", "rhythm_adjective"):
            end = words.past(place, "holiday", "weekend", "rhythm_adjective")
            return words.is_pause(end) or opens(words, place)  # not "buy Christmas cards"
        if words.starts(place, "unit") and self._is_days(place):  # but not "a big day"
            is_beside = (
                self._taken.intersection(past_glue(words, place + 1)) or place - 1 in self._taken
            )
            return (
                bool(is_beside)
                or words.follows(place, *_PREPOSITIONS, *_NUMBERS, "the")
                or words.starts(place + 1, "of")
            )
        if words.starts(place, *_DAYS):
            return True
        # "On Michaelmas at 6pm"
        is_a_name = words.source(place, place + 1).istitle() and words.follows(
            place, "on", "in", "week_word"
        )
        return is_a_name and place + 1 in self._taken and not words.follows(place, "the")

    def _is_days(self, place: int) -> bool:
        units = {meaning for _, meaning in self._words.starting[place]["unit"]}
        return not units & {"second", "minute", "hour"}

    def _is_a_numeric_date(self, place: int) -> bool:
        words, tokens = self._words, self._words.tokens
        if not tokens[place].is_digits or place + 1 == len(words):
            return False
        if not tokens[place + 1].gap and words.starts(place + 1, "ordinal_ending"):
            return words.is_pause(place + 2)
        if (
            not binds(tokens, place + 1)
            or binds(tokens, place - 1)
            or tokens[place + 1].text in ":,"
        ):
            return False
        is_short = len(tokens[place].text) <= 2 and len(tokens[place + 2].text) <= 2
        goes_on = binds(tokens, place + 3) and binds(tokens, place + 5)  # a telephone number
        return is_short and not goes_on and not words.is_counted(place + 3)

    def _names_an_hour(self, place: int) -> bool:
        words = self._words
        if words.starts(place, "same_time") and self._mention.is_same_hour:
            return False
        if words.starts(place, "vague_hour", "same_time"):
            return not self._mention.is_delay and self._mention.period is None
        if words.starts(place, "unread"):
            return words.follows(words.back(place, "the"), "at", "loose_at", "about", "direction")
        if not words.starts(place, "digits", "cardinal") or words.starts(place, "article"):
            return words.starts(place, "named_hour") or place in self._foreign
        is_marked = words.starts(place + 1, "h", "meridiem", "oclock")
        is_announced = words.follows(place, "at", "about", "starting") and not words.is_counted(
            place + 1
        )
        is_dotted = binds(words.tokens, place + 1) and words.tokens[place + 1].text in ":."
        return is_marked or is_announced or (is_dotted and self._is_a_short_pair(place))

    def _is_a_short_pair(self, place: int) -> bool:
        tokens = self._words.tokens
        is_alone = not binds(tokens, place - 1) and not binds(tokens, place + 3)
        fits = len(tokens[place].text) <= 2 and len(tokens[place + 2].text) == 2
        return is_alone and fits and not self._words.is_counted(place + 3)

    def _leads_to_a_time(self, place: int, *classes: str) -> bool:
        start = self._words.past(place, *classes)
        ahead = range(start, min(start + _LOOK_AHEAD, len(self._words)))
        return any(each in self._loose and self._is_time_like(each, False) for each in ahead)

    def _is_time_like(self, place: int, numbers_too: bool = True) -> bool:
        words = self._words
        if not 0 <= place < len(words) or words.starts(place, "article"):
            return False
        is_number = numbers_too and words.starts(place, *_NUMBERS)
        return is_number or place in self._foreign or words.starts(place, *_DAYS, *_HOURS, "unit")

    def _quoted(self, start: int) -> str:
        """From this token, as far as the words look like a time's."""
        words = self._words
        end = max(start + 1, words.past(start, *words.starting[start]))
        while self._goes_on(end):
            end = max(end + 1, words.past(end, *_DAYS))
        while start - 1 in self._loose and not words.tokens[start].gap:
            start -= 1
        return words.source(start, end).strip(" ,.")[:60]

    def _goes_on(self, place: int) -> bool:
        if self._words.has_gap(place, "") and place not in self._taken:
            return True
        after_article = self._words.past(place, "the")
        return {place, after_article} <= self._loose and self._is_time_like(after_article)
