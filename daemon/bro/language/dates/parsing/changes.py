"""Reading what follows a time that was already named: an answer, or a correction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bro.clock import DAY, MINUTE
from bro.language.dates.grammar import GRAMMAR
from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.chart import Chart
from bro.language.dates.parsing.denials import may_deny
from bro.language.dates.parsing.doubts import Doubts
from bro.language.dates.parsing.languages import Parse, parse
from bro.language.dates.parsing.merging import merged
from bro.language.dates.parsing.phrases import CORRECTING
from bro.language.dates.parsing.pointers import pointing
from bro.language.dates.parsing.roles import Roles, roles_in, roles_of_a_denial
from bro.language.dates.parsing.runs import Run
from bro.language.dates.parsing.words import Words

# In "from Monday to Thursday", a correction names the old time and the new one.
_RANGES = ("weekday_range", "day_range")
_SMALL = (
    *("filler", "correction", "same_time", "same_day", "the", "on", "of", "at", "loose_at", "for"),
    *("and", "link", "about", "roughly", "during", "more", "until", "to", "too", "adding"),
    *("for_good", "just", "again"),
)
_KEPT = ("same_time", "same_day")
_NUMBERS = ("digits", "cardinal")
_LARGEST_NUMBER = 240
_FEWEST_MINUTES = 5


@dataclass(frozen=True)
class Change:
    """What a sentence says of a new time for something that has one."""

    to: Mention  # a bare length, as in "by 20 minutes", is its `length`
    old: Mention | None = None  # the time that it replaces, if that is named too
    number: int | None = None  # if the new time is a bare number: an hour, or minutes
    is_earlier: bool = False  # "bring it forward"
    is_later: bool = False  # "put it off"
    is_by: bool = False  # "by 20 minutes", and not "make it 20 minutes"
    is_a_lead: bool = False  # "an hour before", and not "an hour earlier"
    is_added: bool = False  # "on Sundays too"
    is_for_good: bool = False  # "from now on"
    is_bare: bool = False  # it says nothing else: "no, 40", "sorry, half past"


def answer(text: str, lang: str | None = None) -> Mention:
    """A `text` in `lang` that replies to "when?". Here "9", "sat" and "pm" are enough."""
    parsed = parse(text, lang, is_answer=True)
    mention = _combined(parsed.runs)
    if mention.length is not None and not mention.repeats and mention.phrases == 1:
        is_a_bound = parsed.words.starts(parsed.runs[0].start, "during", "for")
        mention = mention if is_a_bound else replace(mention.length.as_delay(), phrases=1)
    return _with_the_rest(parsed, mention, parsed.runs)


def days_named(text: str, lang: str | None = None) -> Mention | None:
    """The days that a `text` in `lang` speaks of, as in "no choir this week". None if none."""
    parsed = parse(text, lang, is_answer=True, without=("denial",))
    words, mention, reached = parsed.words, Mention(), 0
    for run in parsed.runs:
        named = run.mention
        if named.excepted and not named.is_dated:  # "skip Thursday"
            named = named.excepted[0]
        if named.length is not None and named.length.roughly < DAY:
            continue
        # "Until I am back on Sunday", "not tonight, and resume tomorrow".
        is_an_end = words.holds("resuming", reached, run.start) or words.holds(
            "until", reached, run.start
        )
        if is_an_end and (named.is_dated or named.start) and not mention.until:
            start = mention.start or (mention if mention.is_dated else None)
            mention = Mention(phrases=1, start=start, until=named.start or named)
        else:
            mention = merged(mention, named) or mention
        reached = run.end
    if mention.until or mention.length:  # "the morning alarm, for a week"
        return replace(mention, period=None)
    return (
        mention if mention.is_dated or mention.period or mention.weekdays or mention.start else None
    )


def change(text: str, lang: str | None = None) -> Change | None:
    """The new time in a `text` in `lang`: "no, at 9", "push it by an hour". None if none."""
    parsed = parse(text, lang, is_answer=True, without=(*_RANGES, "denial"))
    words = parsed.words
    roles = roles_in(words, parsed.runs)
    if may_deny(words):
        with_denials = parse(text, lang, is_answer=True, without=_RANGES)
        if (replacing := roles_of_a_denial(with_denials.words, with_denials.runs)) is not None:
            parsed, words, roles = with_denials, with_denials.words, replacing
    number = _bare_number(words, roles)
    adds_minutes = number is not None and _adds_a_number(words)
    if adds_minutes or (number is not None and number > 24):  # "twenty five" is not 20:05
        roles = replace(roles, new=[])
    if not roles.new and number is None:
        return None
    to = _as_a_target(words, _combined(roles.new))
    to = _with_the_rest(parsed, to, roles.new, roles.others)
    is_ahead = to.offset is not None and to.offset.roughly <= 0 and not to.is_dated
    is_signed = any(words.starts(run.start, "sign") for run in roles.new)
    is_by = words.holds("adding") or any(words.follows(run.start, "by") for run in roles.new)
    is_again = _opens_with_again(words) and (to.is_timed or to.is_dated)
    return Change(
        to if roles.new else _so_many_minutes(number if adds_minutes else None),
        old=_combined(roles.old) if roles.old else None,
        number=number,
        is_earlier=words.holds("earlier"),
        is_later=words.holds("postponing") or words.holds("later"),
        is_by=is_by and not is_again,
        is_a_lead=is_ahead and not (words.holds("sooner") or is_signed),
        is_bare=not to.rest if number is None else _is_only_a_number(words),
        is_for_good=words.holds("for_good"),
        is_added=is_again or (words.holds("too") and not adds_minutes),
    )


def _adds_a_number(words: Words) -> bool:
    """As "another 15" and "15 more" do."""
    closing = words.back(len(words), "adding")
    if closing < len(words) and words.follows(closing, *_NUMBERS):
        return True
    numbers = (each for each in range(len(words)) if words.starts(each, *_NUMBERS))
    return any(words.follows(each, "adding") for each in numbers)


def _so_many_minutes(number: int | None) -> Mention:
    """Nothing for "another 2", which may be hours or days."""
    if number is None or number < _FEWEST_MINUTES:
        return Mention()
    return Mention(phrases=1, length=Length(seconds=number * MINUTE))


def _opens_with_again(words: Words) -> bool:
    """As "and again at 8" does, unlike "remind me again at 8"."""
    opening = words.past_all(0, *CORRECTING, "and")
    return words.holds("again", 0, opening + 1) and words.holds("and", 0, opening)


def _as_a_target(words: Words, to: Mention) -> Mention:
    # "Sorry, in the evening" keeps the figure of the hour, which "this evening" need not.
    opening = words.past_all(0, *CORRECTING)
    is_the_other_half = words.starts(opening, "of_the") or words.holds("apology")
    to = replace(to, is_same_hour=is_the_other_half and to.period is not None and not to.is_dated)
    if to.offset == Length() and words.holds("same_day"):
        to = replace(to, offset=None)
    if to.may_be_delay and to.phrases == 1:  # "by 1h30"
        return Mention(phrases=1, length=Length(seconds=to.as_delay().seconds))
    if to.ends_at is not None and not to.repeats:  # "from 5 to 6pm", "until 6pm"
        to = replace(to, **to.ends_at.hour_part, period=to.ends_at.period)
    if to.until and words.holds("postponing"):  # "put it off until Monday"
        to = replace(to, **to.until.filled(), until=None)
    return to


def _bare_number(words: Words, roles: Roles) -> int | None:
    """The one number of a text that names no plainer time."""
    mentions = [run.mention for run in roles.new]
    if any(run.is_sure or run.is_solitary for run in roles.new):
        return None
    if any(each.is_dated or each.names_only_minutes for each in mentions):
        return None
    taken = {place for run in roles.others for place in range(run.start, run.end)}
    taken |= pointing(words, is_answer=True)
    numbers = [number for place, number in _numbers_in(words) if place not in taken]
    return numbers[0] if len(numbers) == 1 and numbers[0] <= _LARGEST_NUMBER else None


def _is_only_a_number(words: Words) -> bool:
    return words.past_all(0, *_SMALL, *CORRECTING, "instead_of", "digits", "cardinal") == len(words)


def _numbers_in(words: Words) -> Iterator[tuple[int, int]]:
    """Each with its first token. Not those of "the other one", "two eggs" and "not 20"."""
    chart, end = Chart(GRAMMAR, words), 0
    while (start := end) < len(words):
        end, number = max(chart.readings("number", start), default=(start + 1, None))
        is_negated = words.follows(start, "instead_of") and not words.follows(start, "correction")
        is_plain = words.tokens[start].is_digits or (number != 1 and words.is_pause(end))
        if number is not None and is_plain and not is_negated:
            yield start, number


def _combined(runs: Sequence[Run]) -> Mention:
    mention = Mention()
    for run in runs:
        joint = merged(mention, run.mention) if mention.phrases else run.mention
        mention = joint or mention.amended(run.mention)
    return mention


def _with_the_rest(
    parsed: Parse, mention: Mention, runs: Sequence[Run], others: Sequence[Run] = ()
) -> Mention:
    """`others` are times that are understood, and are no part of the mention."""
    words, loose, place = parsed.words, [], 0
    taken = {each for run in (*runs, *others) for each in range(run.start, run.end)}
    while place < len(words):
        end = place + 1 if place in taken else words.past(place, *_SMALL)
        if end == place and not words.tokens[place].is_sign:
            loose.append(words.source(place, place + 1).strip())
        place = max(end, place + 1)
    plain = {
        each
        for start in range(len(words))
        for each in range(start, words.past(start, *_KEPT, "earlier", "until", "instead_of"))
    }
    # What the earlier time gave is not lacking, so only the words beside these can bear on it.
    whole = replace(mention, days=0, hour=0)
    unread = mention.unread or Doubts(parsed, whole, runs, plain | taken).first()
    return replace(mention, rest=" ".join(loose), unread=unread)
