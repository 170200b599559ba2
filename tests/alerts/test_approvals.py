"""`--confirm`, `--choices`, lapses, and Claude Code's hook."""

import asyncio

import pytest
from mcp import Client

from bro.errors import InputError
from bro.mcp import server as mcp_server
from bro.testing import installed
from bro_handlers.hooks.claude_code import Hook
from tests.alerts.support import alert
from tests.signals.support import exchange

# The fields that every event has in the types of @anthropic-ai/claude-agent-sdk 0.3.358.
BASE = {"session_id": "s1", "transcript_path": "/t/s1.jsonl", "cwd": "/srv/shop"}
PERMISSION = BASE | {
    "hook_event_name": "PermissionRequest",
    "tool_name": "Bash",
    "tool_input": {"command": "rm -rf build\nmake \u202eall", "description": "Rebuild"},
}


@pytest.fixture(params=["home", "peer"])
async def asking(request, local, joined, cleanup):
    """Ask from the home or from a peer, and return once the phone has the question."""
    machine = local if request.param == "home" else await joined("review@laptop")
    local.db.set_fact("relays.asked", True)

    async def carry():
        await asyncio.sleep(0.01)
        if machine is not local:
            await exchange(local, machine)

    async def start(text, **options):
        await carry()
        task = asyncio.create_task(machine.call("ask", text=text, **options))
        cleanup.push_async_callback(asyncio.wait, [task])
        cleanup.callback(task.cancel)
        await carry()

        async def outcome():
            await carry()
            return await task

        return outcome

    return start


async def test_confirm_is_true_on_a_plain_yes_alone(local, asking):
    answers = {"yes": True, "Oui !": True, "no": False, "yes, but later": False}
    answers |= {"yes but later": False, "oui mais pas maintenant": False}
    replies = {"don't do it": False, "ok wait": False, "👍": True}
    for text, is_yes in (answers | replies).items():
        outcome = await asking("Restart?", confirm=True)
        reply_to = local.messages[-1].event.id if text in replies else None
        thanks = (await local.dm(text, reply_to=reply_to)).text
        assert await outcome() == {"answer": text, "confirmed": is_yes}
        assert ("as a yes" in thanks) is is_yes


async def test_a_yes_in_reply_to_anything_else_approves_nothing(local, asking):
    await asking("Update?", confirm=True, timeout=30)
    await local.advance(60)
    await alert(local, "RAID degraded", priority="urgent")
    others = [each.event.id for each in local.messages]
    outcome = await asking("Drop the database?", confirm=True)
    replies = [await local.dm(text, reply_to=id) for id in others for text in ("ok", "yes")]
    assert len(others) == 3 and "no longer open" in replies[1].text
    assert "acknowledged" in replies[4].text
    assert "Drop the database?" in (await local.dm("no")).text
    assert await outcome() == {"answer": "no", "confirmed": False}


async def test_the_tags_answer_a_confirmation_too(local, asking):
    for text, is_yes in (("#yes", True), ("#no", False)):
        outcome = await asking("Restart?", confirm=True)
        await local.dm(text)
        assert (await outcome())["confirmed"] is is_yes


async def test_choices_are_taken_by_name_or_number_and_nothing_else(local, asking):
    for text, chosen in (("PRÉ-prod", "pré-prod"), ("2", "staging")):
        outcome = await asking("Where?", choices=["pré-prod", "staging"], agent="deployer")
        assert "Question from deployer: Where?\n\n1. pré-prod\n2. staging" in local.notices[-1]
        assert "still open" in (await local.dm("#answer the moon")).text
        await local.dm(text)
        assert await outcome() == {"answer": chosen}


async def test_the_phone_is_told_once_when_a_question_lapses(local, asking):
    await asking("Deploy?", confirm=True, timeout=30)
    await local.advance(60)
    assert sum("Question 1 has lapsed" in each for each in local.notices) == 1
    assert "as a yes" not in (await local.dm("yes")).text


@pytest.mark.parametrize("options", [{"choices": ["a"]}, {"choices": ["a", "A"]}, {"choices": ["a", "b"], "confirm": True}])  # fmt: skip
async def test_bad_terms_are_refused(local, options):
    with pytest.raises(InputError):
        await local.call("ask", text="Which?", **options)


@pytest.fixture
async def hook(local):
    local.db.set_fact("relays.asked", True)
    loop = asyncio.get_running_loop()

    def call(operation, **arguments):
        return asyncio.run_coroutine_threadsafe(local.call(operation, **arguments), loop).result()

    async def respond(event, answer=None, timeout=30, **options):
        count = len(local.notices)
        task = asyncio.create_task(asyncio.to_thread(Hook(call, timeout, **options).respond, event))
        if answer:
            await local.context("bus").until(lambda: len(local.notices) > count, 10)
            await local.dm(answer, reply_to=local.messages[-1].event.id)
        return await task

    return respond


async def test_the_hook_shows_the_exact_command_and_returns_the_decision(local, hook):
    allowed, denied = await hook(PERMISSION, "yes"), await hook(PERMISSION, "use make clean")
    assert local.notices[0].startswith(
        "🔔 Question from Claude Code (shop): Bash\n$ rm -rf build\n> make \\u202eall\n"
        "description: Rebuild\n📁 /srv/shop"
    )
    assert allowed == {
        "hookSpecificOutput": {
            "hookEventName": "PermissionRequest",
            "decision": {"behavior": "allow"},
        }
    }
    decision = denied["hookSpecificOutput"]["decision"]
    assert decision["behavior"] == "deny" and decision["message"].endswith("use make clean")


async def test_the_hook_never_allows_on_a_timeout_or_what_it_cannot_show(local, hook):
    assert await hook(PERMISSION, timeout=0.01) is None
    before = PERMISSION | {"hook_event_name": "PreToolUse", "tool_use_id": "t1"}
    assert (await hook(before, timeout=0.01))["hookSpecificOutput"]["permissionDecision"] == "ask"
    for event in (PERMISSION | {"tool_input": {"command": "x" * 40_000}}, BASE, []):
        with pytest.raises(InputError):
            await hook(event)


async def test_the_hook_relays_notifications_and_stops(local, hook):
    waiting = {
        "hook_event_name": "Notification",
        "message": "Idle",
        "notification_type": "idle_prompt",
    }
    stop = BASE | {
        "hook_event_name": "Stop",
        "stop_hook_active": False,
        "last_assistant_message": "Done",
    }
    assert [await hook(BASE | waiting), await hook(stop)] == [None, None]
    assert local.notices == ["🔔 [claude-code] shop\nIdle", "🔔 [claude-code] shop\n⏹ Done"]
    more = await hook(stop, "now the tests", stop_timeout=30)
    assert more["decision"] == "block" and more["reason"].endswith("now the tests")


async def test_a_long_mcp_call_sends_progress_and_names_its_agent(local, monkeypatch):
    async def call(paths, owner, operation, arguments):
        return await local.call(operation.name, origin="agent", **arguments)

    async def on_progress(progress, total, message):
        if local.notices and not answered:
            answered.append(progress)
            await local.dm("yes")

    answered = []
    local.db.set_fact("relays.asked", True)
    monkeypatch.setattr(mcp_server, "call", call)
    monkeypatch.setattr(mcp_server, "_PROGRESS_SECONDS", 0.02)
    server = mcp_server.new_server(local.home.paths, installed(), owner=None, speaker="ci@desktop")
    async with Client(server) as client:
        arguments = {"text": "Merge?", "confirm": True}
        result = await client.call_tool("ask_owner", arguments, progress_callback=on_progress)
    assert result.structured_content == {"answer": "yes", "confirmed": True}
    assert local.notices[0].startswith("🔔 The agent ci@desktop asks: Merge?")
