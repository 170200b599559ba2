"""Real daemons: SIGKILLs, the command line, and a home that falls silent."""

import asyncio
import itertools
import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import httpx

from tests.support.relays import eventually


def listening_ports(pid):
    sockets = {str(each.readlink()) for each in Path(f"/proc/{pid}/fd").iterdir()}
    tables = [Path(f"/proc/{pid}/net/{name}") for name in ("tcp", "tcp6")]
    rows = [
        line.split()
        for each in tables
        if each.exists()
        for line in each.read_text().splitlines()[1:]
    ]
    return [
        int(row[1][-4:], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets
    ]


async def test_through_sigkills_no_accepted_alert_is_lost_and_no_action_runs_twice(
    home, phone, relay, port, tmp_path
):
    trace = tmp_path / "trace"
    action = {"command": ["sh", "-c", f"echo ran >> {trace}; kill -KILL $PPID"], "confirm": False}
    await phone.connect(relay)
    home.set_up(phone, [relay], actions={"fatal": action}, alerts={"per_minute": 0})
    await home.start()
    assert listening_ports(home.process.pid) == []
    home.configure(intake={"listen": f"127.0.0.1:{port}"})
    accepted, numbers = [], itertools.count()

    async def post_for_ever(client):
        while True:
            text = f"alert {next(numbers)}"
            with suppress(httpx.TransportError):
                if (await client.post(f"http://127.0.0.1:{port}/t", content=text)).is_success:
                    accepted.append(f"🔔 [t] {text}")
            await asyncio.sleep(0.05)

    async def accepts(count):
        goal = len(accepted) + count
        async with asyncio.timeout(60):
            while len(accepted) < goal:
                await asyncio.sleep(0.002)

    async with httpx.AsyncClient(trust_env=False, verify=False) as client:
        posting = [asyncio.create_task(post_for_ever(client)) for _ in range(3)]
        await accepts(10)
        order = await phone.send("#run fatal")
        await home.process.wait()
        await home.start()
        await accepts(10)
        await home.kill()
        for each in posting:
            each.cancel()
    await home.start()
    assert "have not repeated it" in (await phone.reply_to(order)).text
    for text in accepted:
        await phone.notice(text)
    await phone.settle()
    received = [each.text for each in phone.notices]
    assert set(accepted) <= set(received) and len(received) == len(set(received))
    assert trace.read_text() == "ran\n"


async def test_the_command_line(daemon, phone, tmp_path):
    (log := tmp_path / "job.log").write_bytes("dernière ligne\r\n".encode("cp1252"))
    event = {
        "hook_event_name": "PermissionRequest",
        "cwd": "/a",
        "tool_name": "Bash",
        "tool_input": {},
    }
    asking = asyncio.create_task(daemon.bro("ask", "Restart?", "--confirm"))
    sent, job, mail, broken = await asyncio.gather(
        daemon.bro("send", "backup failed", "-", "--file", log, stdin=f"nsec1{'q' * 58}\n"),
        daemon.bro("exec", "--name", "sync", "--", "sh", "-c", "echo out; exit 5"),
        daemon.bro("sendmail", "-FCronDaemon", "-i", "-oem", "root", stdin="Subject: Cron\n\nhi\n"),
        daemon.bro("hook", "claude-code", stdin=json.dumps(event)[:-1]),
    )
    await phone.ask("no", reply_to=(await phone.notice("Restart?")).id)
    assert [each.code for each in (sent, job, mail, broken, await asking)] == [0, 5, 0, 1, 1]
    assert (sent.out, job.out, mail.out, broken.out) == ("Sent.\n", "out\n", "", "")
    await phone.notice("backup failed\n[•••]\n\n📎 job.log\ndernière ligne")
    await phone.notice("sync failed with exit code 5\nout")
    await phone.notice("[mail] Cron\nhi")


async def test_a_slip_in_a_crontab_stops_neither_the_job_nor_the_alert(daemon, phone):
    job = await daemon.bro("exec", "--every", "daily", "--", "echo", "ran")
    sent = await daemon.bro("send", "--priority", "Critical", "RAID degraded")
    assert (job.code, job.out, sent.code) == (0, "ran\n", 0)
    await phone.notice("--every: 'daily' is not a duration")
    await phone.notice("🚨 RAID degraded")


async def test_a_peer_tells_the_phone_when_the_home_falls_silent(daemon, peer, phone):
    async def knows_the_owner():
        with closing(sqlite3.connect(peer.paths.owner_folder("main") / "bro.db")) as db:
            return db.execute("SELECT 1 FROM facts WHERE key = 'machines.desktop'").fetchone()

    await eventually(knows_the_owner)
    await daemon.kill()
    peer.configure(machines={"silence_minutes": 0.02})
    alarm = await phone.notice("Your home, desktop, has been silent")
    await daemon.start()
    assert (await phone.notice("is back")).author == alarm.author != phone.public
