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

# The classes that most texts hold. No phrase is made of small words alone.
_SMALL_WORDS = (
    *("article", "the", "the_plural", "the_day", "on", "on_the", "at", "loose_at", "at_a_feast"),
    *("of", "of_the", "in", "in_month", "in_the", "over_the", "edge_link", "shade_link", "and"),
    *("plus", "from", "from_day", "from_hour", "to", "for", "by", "with", "this", "about", "per"),
    *("habitual", "habitual_in_a_list", "starting", "except", "after", "weeks_from", "or"),
    *("ordinal_ending", "number_and", "short_meridiem", ",", ".", ":", "-"),
)
_NUMBERS = ("digits", "cardinal", "h")
_PARTS = (numbers, lengths, clock, hours, days, dates, numbered, rhythms, bounds)

GRAMMAR = Grammar(*(each.rule for each in _PARTS), small=_SMALL_WORDS, frequent=_NUMBERS)
