"""Date phrases, each set as a reminder: `python -m benchmarks.dates [FILE] [--show]`.

A phrase that names only a day is given an hour, as its writer would. The reminder's own draft
reads it, so the outcome is what `#remind PHRASE TEXT` would reply.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from bro.testing import FakeClock, run_local
from tests.support.shared import DATA

CORPUS = DATA / "dates/recognizers.jsonl"
OUTCOMES = ("right", "offered", "asked", "wrong")

_HOUR = {"en": "at 18:00", "fr": "à 18h", "es": "a las 18:00"}
_SUBJECT = "xylophone"
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?")


def is_a_reading(case, spelt):
    """The corpus gives a date, an hour or both. Its seconds are dropped, as a reply's are."""
    if case["type"] == "time":
        return spelt[11:] in [each[:5] for each in case["readings"]]
    return any(spelt.startswith(each[:16]) for each in case["readings"])


async def outcome_of(local, case):
    local.clock.now = datetime.fromisoformat(case["now"]).replace(tzinfo=UTC).timestamp()
    await local.say(f"#lang {case['lang']}")
    hour = _HOUR[case["lang"]] if case["type"] == "date" else ""
    reply = await local.say(f"#remind {case['text']} {hour} {_SUBJECT}")
    moments = _MOMENT.findall(reply)
    if not reply.startswith("✅"):
        is_offered = any(is_a_reading(case, each) for each in moments)
        return "offered" if is_offered else "asked", reply
    await local.say("#undo")
    return "right" if is_a_reading(case, moments[0]) else "wrong", reply


async def run(cases):
    """Each case with its outcome and its reply."""
    with tempfile.TemporaryDirectory() as folder:
        async with run_local(Path(folder), clock=FakeClock()) as local:
            return [(case, *await outcome_of(local, case)) for case in cases]


def load(path=CORPUS):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=CORPUS)
    parser.add_argument("--show", action="store_true", help="print what is asked or wrong")
    options = parser.parse_args()
    results = asyncio.run(run(load(options.file)))
    for case, outcome, reply in results:
        if options.show and outcome in ("asked", "wrong"):
            print(outcome, case["now"], case["text"], case["readings"], repr(reply), sep=" | ")
    for lang in ("en", "fr", "es", None):
        counts = Counter(outcome for case, outcome, _ in results if lang in (None, case["lang"]))
        shares = (
            f"{name} {counts[name]} ({counts[name] / counts.total():.1%})" for name in OUTCOMES
        )
        print(f"{lang or 'all'}: {counts.total()} phrases, {', '.join(shares)}")


if __name__ == "__main__":
    main()
