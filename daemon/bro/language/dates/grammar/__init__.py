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
from bro.language.dates.parsing.chart import Grammar

GRAMMAR = Grammar(
    *(
        each.rule
        for each in (numbers, lengths, clock, hours, days, dates, numbered, rhythms, bounds)
    )
)
