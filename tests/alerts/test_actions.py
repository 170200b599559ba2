"""`#run`, and the machines in `#status`."""

import pytest

from bro.clock import HOUR, MINUTE
from bro.errors import InputError
from bro.features.work import Moment
from bro.runtime.attempts import call_hooks
from bro_handlers.actions import offers, running
from tests.signals.support import exchange, receive, take_events


@pytest.fixture
def trace(tmp_path):
    (tmp_path / "trace").touch()
    return tmp_path / "trace"


@pytest.fixture
def actions(trace):
    def script(text, **more):
        return {"command": ["sh", "-c", text, "sh", str(trace)], **more}

    return {
        "restart-nginx": script(
            'echo ran >> "$1"; echo done', description="restart the web server"
        ),
        "quick": script('echo ran >> "$1"; seq 9000; echo oops >&2; exit 4', confirm=False),
        "literal": {"command": ["echo", "$HOME; id"], "confirm": False},
        "slow": {"command": ["sleep", "9"], "confirm": False, "timeout_seconds": 0.05},
        "absent": {"command": ["no-such-program"], "confirm": False},
    }


@pytest.fixture
async def host(local_with, actions):
    return await local_with(actions=actions)


@pytest.fixture
async def server(joined, local, actions):
    peer = await joined("prod@server", actions=actions)
    await exchange(local, peer)
    return peer


async def test_it_runs_once_after_a_yes(host, trace):
    prompt = (await host.dm("#run restart-nginx")).text
    assert "Run restart-nginx@desktop?" in prompt and "$ sh -c" in prompt
    await host.dm("#no")
    await host.dm("#run restart-nginx")
    await host.dm("don't do it")
    await host.dm("#run Restart-Nginx@desktop")
    assert trace.read_text() == ""
    assert (await host.dm("yes")).text == "✅ restart-nginx@desktop: exit code 0.\n\ndone"
    await host.dm("#yes")
    assert trace.read_text() == "ran\n"


async def test_how_it_ends_is_told(host):
    failed = (await host.dm("#run quick")).text
    assert "exit code 4" in failed and failed.endswith("9000\noops") and len(failed) < 1600
    assert (await host.dm("#run literal")).text.endswith("\n$HOME; id")
    assert "ran out of time" in (await host.dm("#run slow")).text
    assert "could not start" in (await host.dm("#run absent")).text
    assert "restart the web server" in (await host.dm("#run nothing")).text


@pytest.mark.parametrize(
    "text", ["restart nginx", "could you restart the web server on desktop please", "lance quick"]
)
async def test_a_sentence_always_asks_first(host, trace, text):
    assert (await host.dm(text)).text.startswith("🤔 Run ") and trace.read_text() == ""


async def test_a_sentence_that_says_something_else_starts_nothing(host):
    for text in ("stop nginx", "restart nginx tomorrow at 9", "don't restart nginx"):
        assert "Run " not in (await host.dm(text)).text


async def test_a_message_that_waited_on_a_relay_asks_first(host, trace):
    assert "Run quick" in (await host.dm("#run quick", at=host.clock() - HOUR)).text


async def test_only_the_phone_starts_one(host, trace):
    assert "Only the captain's phone" in await host.say("#run quick")
    await host.dm("#run restart-nginx")
    await host.say("#yes")
    with pytest.raises(InputError):
        await host.call("say", origin="agent", text="#yes")
    assert trace.read_text() == ""


async def test_a_command_must_be_an_array(local_with):
    with pytest.raises(InputError, match=r"line \d+: actions.x.command: no shell"):
        await local_with(actions={"x": {"command": "reboot now"}})


async def test_on_a_peer_it_runs_once_however_often_the_order_comes(local, server, trace):
    await local.dm("#run restart-nginx@server")
    await local.dm("#yes")
    first = take_events(local)
    await local.advance(2 * MINUTE)
    await receive(server, first + take_events(local))
    await exchange(local, server)
    assert local.notices == ["✅ restart-nginx@server: exit code 0.\n\ndone"]
    assert trace.read_text() == "ran\n"


async def test_an_order_that_finds_the_peer_off_never_runs(local, server, trace):
    await local.dm("#run quick")
    await local.advance(HOUR)
    await exchange(local, server)
    assert "No news" in local.notices[0] and "did not run" in local.notices[1]
    assert trace.read_text() == ""


async def test_a_restored_peer_does_not_repeat_an_order(local, server, trace):
    await local.dm("#run quick")
    local.clock.now += 10
    with server.db.transaction():
        call_hooks(server.context("actions"), Moment.RESTORE, 0.0)
    await exchange(local, server)
    assert trace.read_text() == ""


@pytest.mark.parametrize("name", ["review@laptop", "prod@desktop"])
async def test_a_forged_order_from_a_peer_is_refused(local, server, laptop, trace, name):
    await exchange(local, server, laptop)
    [quick] = [e.offer for e in offers.choices(local.context("actions")) if e.offer.name == "quick"]
    settings = laptop.owner.profile.settings
    instance = settings.instance.model_copy(update={"name": name})
    laptop.owner.profile.settings = settings.model_copy(update={"instance": instance})
    order = running.Order("forged", "quick", quick.digest, True, local.clock() + MINUTE)
    laptop.owner.bus.send(running.ordered, order)
    await exchange(local, server, laptop)
    assert trace.read_text() == "" and not server.db.value("SELECT 1 FROM action_starts")
    assert any("refus" in each for each in local.notices)


async def test_the_peers_own_settings_decide(local, server, trace):
    order = running.Order("a", "restart-nginx", "another command", True, local.clock() + MINUTE)
    local.owner.bus.send(running.ordered, order)
    await exchange(local, server)
    assert trace.read_text() == ""


async def test_status_shows_each_machine(local, laptop):
    lines = (await local.say("#status")).split("\n")
    for machine in ("desktop", "laptop"):
        [line] = [each for each in lines if each.startswith(f"{machine}: ")]
        assert all(word in line for word in ("disk", "memory", "load"))
    assert "last sign of life 2027-01-08 10:00" in line
    assert "laptop: nostr:npub1" in await local.say("#machines")


@pytest.mark.parametrize("text", ["redémarre nginx", "reinicia nginx", "#run quick on desktop"])
async def test_other_words_for_an_action_ask_first(host, trace, text):
    assert "@desktop?" in (await host.dm(text)).text
    assert trace.read_text() == ""


async def test_an_action_of_two_machines_asks_which(local, server, joined, actions):
    await exchange(local, server, await joined("prod@pi", actions=actions))
    assert "On which machine?" in (await local.dm("#run restart-nginx")).text
    assert "Run restart-nginx@pi?" in (await local.dm("pi")).text
