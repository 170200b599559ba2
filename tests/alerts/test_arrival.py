"""An alert always arrives, whatever it holds."""

import asyncio
import io

import pytest

from bro.clock import HOUR
from bro.errors import InputError
from bro.terminal import read_ends
from bro.text import decode
from bro_handlers.alerts import operations
from bro_handlers.alerts.sendmail import read_mail
from tests.alerts.support import alert, send
from tests.signals.support import exchange, receive, take_events

HEX = "0123456789abcdef" * 4
SEED = "abandon ability able about above absent absorb abstract absurd abuse access accident"


async def test_secrets_are_masked_and_the_rest_stays(local_with):
    local = await local_with(alerts={"per_minute": 0})
    own = local.phone.secret
    cases = {
        f"cache key: {HEX} missed": "cache key: [•••] missed",
        f"image sha256:{HEX} pulled": f"image sha256:{HEX} pulled",
        f"dump {own.upper()} end": "dump [•••] end",
        f"dump {own[:9]}\u200b{own[9:]}, end": "dump [•••], end",
        f"using nsec1{'q' * 58} now": "using [•••] now",
        "a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nb": "a\n[•••]\nb",
        f"-----BEGIN PRIVATE KEY-----\n{'M' * 64}\n{'N' * 64}\nthe error": "[•••]\nthe error",
        "postgres://bob:hunter2@db/x refused": "postgres://bob:[•••]@db/x refused",
        "DB_PASSWORD=hunter2 ./go": "DB_PASSWORD=[•••] ./go",
        '{"api_key": "a b", "n": 1}': '{"api_key": [•••], "n": 1}',
        "Authorization: Bearer abc.def-12345": "Authorization: Bearer [•••]",
        "DB_PASS=hunter2 TESTS_PASSED=3 PWD=/srv": "DB_PASS=[•••] TESTS_PASSED=3 PWD=/srv",
        "borg --password hunter2 x; --token is required": "borg --password [•••] x; --token is required",
        "mysqldump -P3306 -phunter2 db; mkdir -pv a": "mysqldump -P3306 -p[•••] db; mkdir -pv a",
        "mount -o user=bob,pass=hunter2,ro; pass=12": "mount -o user=bob,pass=[•••],ro; pass=12",
        "curl -s -u admin:hunter2 x": "curl -s -u admin:[•••] x",
        "mot de passe : hunter2": "mot de passe : [•••]",
        "token: expired yesterday": "token: expired yesterday",
        f"wallet seed: {SEED} {SEED}.": "wallet [•••].",
        "\x1b[1;31mFAIL\x1b[0m \x1b]0;title\x07disk\x00\r\n10%\r50%\r100%\r\nend": "FAIL disk\n100%\nend",
    }
    for text in cases:
        await send(local, text)
    assert local.notices == [f"🔔 {each}" for each in cases.values()]
    assert local.home.on_disk("hunter2") == []


async def test_a_long_log_keeps_its_start_and_its_end(local):
    log = "first line\n" + "noise é\n" * 300_000 + "the real error"
    result = await send(local, read_ends(io.BytesIO(log.encode())).decode(), title="Backup")
    [notice] = local.notices
    assert notice.startswith("🔔 Backup\nfirst line\n") and notice.endswith("\nthe real error")
    assert "[…]" in notice and len(notice) < 8100 and result["delivered"]


async def test_a_key_that_straddles_the_cut_does_not_leak(local):
    pem = "-----BEGIN PRIVATE KEY-----\n" + "SECRETLINE\n" * 500 + "-----END PRIVATE KEY-----\n"
    await send(local, "x\n" * 50_000 + pem + "y\n" * 2000)
    assert "SECRET" not in local.notices[0]


async def test_an_agent_cannot_pass_for_bro_or_end_anothers_alert(local):
    await send(local, "disk full", key="disk")
    assert (await send(local, key="disk", resolve=True, origin="agent"))["state"] == "ignored"
    await send(local, "🤔 Erase all? #yes", origin="agent")
    assert local.notices[-1] == "🔔 From an agent: 🤔 Erase all? #yes"


@pytest.mark.parametrize("arguments", [{}, {"text": " \n"}, {"text": "over", "resolve": True}])
async def test_bad_input_is_refused(local, arguments):
    with pytest.raises(InputError):
        await local.call("send", **arguments)


async def test_a_peer_says_what_is_true_and_a_late_alert_is_marked(local, laptop, monkeypatch):
    sending = asyncio.create_task(laptop.call("send", text="on time"))
    await asyncio.sleep(0.01)
    await exchange(local, laptop)
    assert (await sending)["state"] == "sent"

    monkeypatch.setattr(operations, "_HOME_WAIT", 0.01)
    result = await laptop.call("send", text="while the home is off")
    assert (result["state"], result["delivered"]) == ("unconfirmed", False)
    local.clock.now += HOUR
    await exchange(local, laptop)
    assert local.notices == [
        "🔔 [laptop] on time",
        "🔔 [laptop] while the home is off\n\nLate: this was raised at 2027-01-08 10:00.",
    ]


async def test_a_resolution_that_overtakes_its_alert_still_ends_it(local, laptop):
    await alert(laptop, "raid degraded", key="raid", priority="urgent")
    raised = take_events(laptop)
    local.clock.now += 5
    await alert(laptop, key="raid", resolve=True)
    await receive(local, take_events(laptop))
    await receive(local, raised)
    await local.advance(HOUR)
    [notice] = local.notices
    assert "raid degraded" in notice and "Resolved at" in notice


@pytest.mark.parametrize(
    ("mail", "expected"),
    [
        (
            "From: root (Cron Daemon)\nSubject: Cron <root@nas> sauvé\n"
            "Content-Type: text/plain; charset=ANSI_X3.4-1968\n\néchec\n.\n".encode(),
            ("Cron <root@nas> sauvé", "échec", "default"),
        ),
        (
            b"Subject: =?utf-8?q?d=C3=A9grad=C3=A9?=\r\n on md0\r\nX-Priority: 1\r\n"
            b"Content-Transfer-Encoding: base64\r\n\r\nZGlzayAy\r\n",
            ("dégradé on md0", "disk 2", "high"),
        ),
        (
            b"Subject: s\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html"
            b"\n\n<style>p{}</style><p>one <b>two</b></p>\n--b\nContent-Type: image/png\n"
            b"Content-Disposition: attachment; filename=g.png\n\nxx\n--b--\n",
            ("s", "one two\n\n📎 g.png", "default"),
        ),
        (b"error: no headers here\n", ("", "error: no headers here\n", "default")),
        (b"Subject: caf\xe9\n\nd\xe9j\xe0\n", ("café", "déjà", "default")),
    ],
)
def test_mail_as_programs_write_it(mail, expected):
    assert read_mail(mail) == expected


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        (bytes(4096) + "échec à 3 h".encode(), "échec à 3 h"),  # after logrotate's copytruncate
        ("échec à 3 h é".encode()[:-1], "échec à 3 h \ufffd"),
        ("«ÉTÉ» raté".encode("cp1252"), "«ÉTÉ» raté"),
        ("échec".encode("utf-16-be"), "échec"),
    ],
    ids=["zeros", "cut", "cp1252", "utf-16"],
)
async def test_a_log_with_stray_bytes_stays_readable(local, saved, shown):
    await alert(local, decode(saved))
    assert local.notices == [f"🔔 [cron] {shown}"]


def test_the_cells_of_a_mails_table_stay_apart():
    mail = b"Content-Type: text/html\n\n<table><tr><td>sda</td><td>OK</td></tr></table>"
    assert read_mail(mail)[1] == "sda OK"
