"""Questions about a denied day, and about a series' end. It is Friday 2027-01-08 at 10:00."""

import pytest


@pytest.mark.parametrize(("answer", "meant"), [("yes", "01-09 18:00"), ("Monday", "01-11 18:00")])
async def test_a_denied_day_is_replaced_by_the_answer(local, answer, meant):
    await local.say("#lang en")
    assert "which day" in await local.say("#remind bins at 6pm, not today")
    reply = await local.say(answer)
    assert reply.startswith("✅")
    assert f"{meant}: bins" in reply
    assert "repeats" not in reply


async def test_two_series_that_differ_by_their_end_are_both_offered(local):
    await local.say("#lang en")
    question = await local.say("#remind every day at 8am stretch for the rest of the month")
    with_an_end, without = question.splitlines()[1:3]
    assert "2027-01-31" in with_an_end
    assert "2027-01-31" not in without
    assert "last time on Sunday 2027-01-31 08:00" in await local.say("1")
