"""How words combine into phrases of time. The rules name classes of words, and no language."""

from bro.language.dates.grammar import (
    bounds,
    clock,
    dates,
    days,
    hours,
    lengths,
    numbered,
    numbers,
    rhythms,
)
from bro.language.dates.parsing.rules import Grammar

_COMMONPLACE = (
    *("digits", "cardinal", "article", "the", "the_plural", "the_day", "on", "on_the", "at"),
    *("loose_at", "at_a_feast", "of", "of_the", "in", "in_month", "in_the", "over_the", "and"),
    *("edge_link", "shade_link", "plus", "from", "from_day", "from_hour", "to", "for", "by"),
    *("habitual", "habitual_in_a_list", "per", "ordinal_ending", ",", ".", ":", "h"),
)
_PARTS = (numbers, lengths, clock, hours, days, dates, numbered, rhythms, bounds)

GRAMMAR = Grammar(*(each.rule for each in _PARTS), commonplace=_COMMONPLACE)
