"""The `bro` command, as a user or a script runs it."""

import asyncio
import json
import stat

import nostr_sdk as sdk
import pytest

from bro.testing import DEAD_RELAY
from tests.support.home import Home
from tests.support.relays import Relay, eventually

OFFLINE = {"BRO_EMBEDDING__BACKEND": "none", "BRO_OLLAMA__URL": "", "LANG": "C", "LC_ALL": ""}


async def test_the_demo_answers_piped_lines(home):
    demo = await home.bro("demo", stdin="#rec milk\n\n✅ ignored\n#rec milk\n#mem", env=OFFLINE)
    assert (demo.code, demo.err) == (0, "")
    assert "> #rec milk\n✅ Saved as note 1." in demo.out
    assert "1. milk\n2. milk" in demo.out
    assert list(home.folder.iterdir()) == []


@pytest.mark.cold_start
async def test_init_then_use_without_a_daemon(home, phone, relay, tmp_path):
    nsec = phone.keys.secret_key().to_bech32()
    (key_file := tmp_path / "key.txt").write_text(f"  {nsec}\r\n", "utf-16")
    home.env |= OFFLINE
    options = [
        "--key-file",
        key_file,
        "--relay",
        relay.url,
        "--lang",
        "fr",
        "--timezone",
        "Europe/Paris",
        "--yes",
    ]
    await phone.connect(relay)

    before = await home.bro("say", "#mem")
    init = await home.bro("init", *options)
    again = await home.bro("init", *options)
    said = await home.bro("say", "#rec du lait")
    sent = await home.bro("send", "-", stdin="la sauvegarde est finie\n")
    dashed = await home.bro("send", "-5 degrés")

    assert before.code == 2 and "bro init" in before.err
    assert (
        init.code == 0
        and nsec not in init.out + init.err
        and phone.keys.public_key().to_bech32() in init.out
    )
    assert again.code == 2 and "already set up" in again.err
    assert said.out == "✅ Note 1 enregistrée.\n"
    assert sent.code == 0 and (await phone.notice()).text == "🔔 la sauvegarde est finie"
    assert dashed.code == 0 and await phone.notice("🔔 -5 degrés")
    assert [note["text"] for note in (await home.bro("memory", "list", "--json")).json] == [
        "du lait"
    ]
    assert all(not path.stat().st_mode & 0o077 for path in home.folder.rglob("*"))


async def test_a_bad_key_is_refused_by_name_and_nothing_is_written(home, tmp_path):
    nsec = sdk.Keys.generate().secret_key().to_bech32()
    (key_file := tmp_path / "key").write_text(nsec[:-1] + ("q" if nsec[-1] != "q" else "p"))
    typo = await home.bro("init", "--key-file", key_file, "--relay", DEAD_RELAY, "--yes")
    as_argument = await home.bro("init", "--key-file", nsec, "--relay", DEAD_RELAY, "--yes")

    assert (typo.code, as_argument.code) == (2, 2)
    assert "typo" in typo.err and "never the key" in as_argument.err
    assert nsec[5:40] not in typo.err + as_argument.err
    assert list(home.folder.iterdir()) == []


async def test_guard_verdicts_and_exit_codes_through_the_daemon(daemon):
    task = "Migrate the billing database to the new cluster"
    new = await daemon.bro("guard", "check", task)
    await daemon.bro("guard", "add", task, "--id", "8569f62f")
    await daemon.bro("guard", "add", "firewall", "--pause-until", "2099-01-01T07:00:00Z")
    by_id = await daemon.bro("guard", "check", "anything else", "--id", "8569f62f")
    paused = await daemon.bro("guard", "check", "Open port 22 in the firewall for the night")
    bad = await daemon.bro("guard", "add", "x", "--pause-until", "whenever")

    assert (new.code, new.json) == (0, {"status": "NEUF", "overlap": 0, "evidence": None})
    assert (by_id.code, by_id.json["status"], by_id.json["evidence"]["text"]) == (
        1,
        "DOUBLON",
        task,
    )
    assert (paused.code, paused.json["status"]) == (1, "EN_PAUSE")
    assert paused.json["evidence"]["pause_until"] == "2099-01-01T07:00:00+00:00"
    assert bad.code == 2 and "whenever" in bad.err
    assert stat.S_IMODE(daemon.paths.socket.stat().st_mode) == 0o600


async def test_route_runs_nothing(home, phone):
    route = await home.set_up(phone).bro(
        "route", stdin="#Mémoire\r\nremember that it rains\nwhat a day\n"
    )
    assert [(line["command"], line["via"]) for line in map(json.loads, route.out.splitlines())] == [
        ("mem", "tag"),
        ("rec", "pattern"),
        (None, "none"),
    ]
    assert await home.call("memory.list") == []


async def test_commands_that_race_for_the_lock_each_take_effect_once(tmp_path, phone):
    home = Home(tmp_path / ("deep-" * 30)).set_up(phone)  # too long for a socket address
    racing = asyncio.gather(*(home.bro("say", f"#rec {number}") for number in range(4)))
    await home.start()
    try:
        assert [outcome.code for outcome in await racing] == [0] * 4
        assert sorted(note["text"] for note in await home.call("memory.list")) == [
            "0",
            "1",
            "2",
            "3",
        ]
    finally:
        await home.stop()


@pytest.mark.parametrize("line", [b"nonsense\n", b"[" * 10_000 + b"\n", b'{"id": 1}\n'])
async def test_the_control_socket_refuses_junk_and_carries_on(home, phone, line):
    await home.set_up(phone).start()
    reader, writer = await asyncio.open_unix_connection(home.paths.socket)
    writer.write(line)
    assert json.loads(await reader.readline())["exit_code"] == 2
    writer.close()
    assert await home.call("memory.list") == []


async def test_edits_reload_and_a_broken_one_leaves_the_settings_in_place(daemon, phone, started):
    other = await started(Relay())
    await phone.connect(other)
    daemon.configure(owner={"lang": "es"}, relays={"urls": [other.url]})
    assert "guardada" in (await phone.ask("#rec uno", relays=[other])).text

    daemon.paths.config.write_text(
        daemon.paths.config.read_text().replace('lang = "es"', 'lnag = "fr"')
    )
    await eventually(lambda: "did you mean lang?" in daemon.log)
    assert "guardada" in (await phone.ask("#rec dos", relays=[other])).text
    assert "owner.lnag" in (await daemon.bro("status")).out


async def test_an_emptied_settings_file_is_not_applied(home, phone):
    home.env |= OFFLINE | {
        "BRO_RELAYS__URLS": DEAD_RELAY
    }  # so that even a failure reaches no public relay
    await home.set_up(phone, owner={"lang": "es"}).start()
    home.paths.config.write_text("")
    await eventually(lambda: "missing or empty" in home.log)
    assert "guardada" in (await home.call("say", text="#rec uno"))["reply"]
