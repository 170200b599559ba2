"""Putting two phrases together, if they can be parts of one time."""

from dataclasses import replace

from bro.clock import DAY, HOUR
from bro.language.dates.grammar.clock import joint_period
from bro.language.dates.mention import Mention

EVERY_WEEKDAY = tuple(range(7))


def merged(first: Mention, second: Mention) -> Mention | None:
    """What the two say together. None if they speak of two times."""
    denied_days = (each.day_part for each in second.denied if not each.is_timed)
    if second.denied and first.is_dated and first.day_part in denied_days:
        first = replace(first, **Mention().day_part)  # "tomorrow at 6. Not tomorrow, Thursday"
    if _spells_out(second, first):
        second = replace(second, **Mention().day_part)
    elif _spells_out(first, second):
        first = replace(first, **Mention().day_part)
    if _are_rivals(first, second):
        return None
    ours, theirs = first.filled(), second.filled()
    agreed = ours | theirs
    agreed["phrases"] = first.phrases + second.phrases
    settled = {"phrases", "unread", "rival"}
    if first.period and second.period:
        agreed["period"] = joint_period(first.period, second.period)
        if agreed["period"] is None:
            return None
        settled.add("period")
    if first.excepted and second.excepted:
        agreed["excepted"] = first.excepted + second.excepted
        settled.add("excepted")
    if first.denied and second.denied:
        agreed["denied"] = first.denied + second.denied
        settled.add("denied")
    if first.offset and second.offset and first.is_dated != second.is_dated:
        agreed["offset"] = first.offset + second.offset  # "a week on Friday", "the day before"
        settled.add("offset")
    if first.every and second.every:
        shorter, longer = sorted((first.every, second.every), key=lambda each: each[1])
        if shorter[1] <= HOUR and longer == (1, DAY):  # "every day, every two hours"
            agreed |= {"every": shorter, "weekdays": agreed.get("weekdays", EVERY_WEEKDAY)}
            settled.add("every")
    if any(ours[name] != theirs[name] for name in (ours.keys() & theirs.keys()) - settled):
        return None
    if second.is_delay and first.days and not first.is_delay:  # "tomorrow in two hours"
        agreed["is_contradictory"] = True
    return first.but(**agreed | {"may_be_delay": False})


def _spells_out(days: Mention, rhythm: Mention) -> bool:
    """As "Saturday and Sunday" does after "at weekends"."""
    if not (rhythm.weekdays and days.more_days):
        return False
    return {each.weekday for each in days.each_day()} == set(rhythm.weekdays)


def _are_rivals(first: Mention, second: Mention) -> bool:
    if first.hour is not None and second.hour is not None:
        return True
    if first.seconds and (second.is_dated or second.is_timed):
        return True
    if second.seconds and first.hour is not None:
        return True
    if first.weekdays and second.weekday is not None and second.day is None:
        return not second.says_this
    if first.hour is not None and second.offset is not None and second.period:
        return True  # "at 3pm, the night before"
    if first.hour is not None and second.more_hours:
        return True
    if _is_from_today(first) and second.names_a_stretch and not second.names_a_day:
        return True
    if first.names_a_day and second.names_a_day and first.hour is not None:
        # "Friday 3pm, March 12" is one day; "tomorrow 9am Monday report" is not.
        is_weekday_alone = first.days is None and first.day is None
        return not (is_weekday_alone and second.weekday is None and not second.is_timed)
    return False


def _is_from_today(mention: Mention) -> bool:
    return mention.days is not None or mention.is_delay
