"""Whether a length with no preposition is a delay, an hour, or part of the subject."""

from dataclasses import replace

from bro.clock import DAY, HOUR
from bro.language.dates.mention import Length, Mention
from bro.language.dates.parsing.phrases import opens
from bro.language.dates.parsing.runs import Run
from bro.language.dates.parsing.words import Words

_LATE_HOURS = range(13, 24)


def as_meant(words: Words, run: Run) -> Run:
    """ "20 min" is a delay where it opens the text or sets a timer. "Run 2h" is a length."""
    mention = run.mention
    is_timer = words.holds("timer")
    if mention.may_be_delay and len(run.phrases) == 1:
        if words.holds("morning_hint") or words.holds("alarm_hint"):
            return replace(run, mention=replace(mention, may_be_delay=False))
        if not (opens(words, run.start) or words.holds("cue") or mention.minute):
            length = Length(seconds=mention.as_delay().seconds)
            return _retyped(run, "length", Mention(phrases=1, length=length))
    if mention.length is None or not run.is_solitary:
        return run
    is_announced = words.starts(run.start, "during", "for", "the_next", "the_plural")
    is_by_a_cue = words.follows(run.start, "cue") and not words.starts(run.start, "during")
    is_by_a_cue |= words.starts(words.past(run.end, ","), "cue") and not is_announced
    is_timer |= words.holds("alarm_hint") or words.holds("morning_hint")
    is_short = mention.length.roughly < DAY
    hours = mention.length.roughly / HOUR
    if run.start == 0 and hours in _LATE_HOURS and run.end == 2 and not is_timer:  # "17hrs"
        either = Mention(phrases=1, hour=int(hours), is_24h=True, may_be_delay=True)
        return _retyped(run, "clock", either)
    if (is_short and (is_timer or is_by_a_cue)) or (run.start == 0 and not is_announced):
        return _retyped(run, "bare_delay", replace(mention.length.as_delay(), phrases=1))
    return run


def _retyped(run: Run, symbol: str, mention: Mention) -> Run:
    return Run((replace(run.phrases[0], symbol=symbol, mention=mention),), mention, run.score)
