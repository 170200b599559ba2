"""The HTTP intake, driven by the real curl, apprise and Alertmanager on loopback."""

import asyncio
import base64
import json
import shutil
import socket
import sys
from pathlib import Path

import httpx
import pytest

from bro.errors import InputError, StorageError
from bro_handlers.intake.feature import listen
from tests.support.relays import eventually

TOKEN = "a-test-token"


@pytest.fixture
def intake(local_with, cleanup, port, tmp_path):
    async def start(token=None, **settings):
        if token:
            (tmp_path / "token").write_bytes(token)
            settings["token_file"] = str(tmp_path / "token")
        local = await local_with(
            intake={"listen": f"127.0.0.1:{port}", **settings}, alerts={"per_minute": 0}
        )
        serving = asyncio.create_task(listen(local.context("intake")))
        cleanup.push_async_callback(asyncio.wait, [serving])
        cleanup.callback(serving.cancel)
        await asyncio.sleep(0)
        client = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}", trust_env=False, verify=False
        )
        local.http = await cleanup.enter_async_context(client)
        return local

    return start


async def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    out, _ = await process.communicate()
    assert process.returncode == 0, out
    return out.decode()


def curl(*arguments):
    return run("curl", "-fsS", "--noproxy", "*", *arguments)


async def test_curl_as_an_ntfy_and_a_healthchecks_client(intake, port):
    local, url = await intake(), f"http://127.0.0.1:{port}"
    answer = await curl(
        "-d", "a=b & é", "-H", "Title: Café", "-H", "p: 4", "-H", "ta: x", f"{url}/nas"
    )
    await curl("-X", "PUT", "-H", "X-Title: =?UTF-8?B?w6l0w6k=?=", f"{url}/nas?m=one%5Cntwo")
    await curl(f"{url}/nas/trigger")
    assert {"id", "time"} < json.loads(answer).keys() and json.loads(answer)["topic"] == "nas"
    assert local.notices == [
        "🔔 [nas] ❗ Café\na=b & é\n🏷 x",
        "🔔 [nas] été\none\ntwo",
        "🔔 [nas] triggered",
    ]
    assert await curl(f"{url}/ping/any/backup?create=1&every=2h") == "Created"
    assert "200 OK" in await curl("-I", f"{url}/ping/any/backup/start")
    assert await curl("--data-raw", "disk full", f"{url}/ping/any/backup/7") == "OK"
    await curl(f"{url}/ping/any/backup/0")
    assert local.notices[3].endswith("backup failed with exit code 7\ndisk full")
    assert "backup is back" in local.notices[4]
    assert (await local.call("heartbeat.list"))[0]["every"] == 7200


async def test_apprise(intake, port, tmp_path):
    local = await intake(TOKEN.encode())
    (log := tmp_path / "run.log").write_text("the log's text")
    urls = [
        f"ntfy://{TOKEN}@127.0.0.1:{port}/bearer?auth=token&priority=high",
        f"ntfy://anyone:{TOKEN}@127.0.0.1:{port}/basic",
    ]
    apprise = str(Path(sys.executable).with_name("apprise"))
    await run(apprise, "-t", "Sauvegarde", "-b", "échouée", *urls)
    await run(apprise, "-b", "see", "--attach", str(log), urls[1])
    assert sorted(local.notices) == [
        "🔔 [basic] Sauvegarde\néchouée",
        "🔔 [basic] see\n📎 run.log\nthe log's text",
        "🔔 [bearer] ❗ Sauvegarde\néchouée",
    ]


@pytest.mark.heavy
async def test_alertmanager(intake, port, tmp_path, cleanup):
    if not shutil.which("prometheus-alertmanager"):
        pytest.skip("prometheus-alertmanager is not installed")
    local = await intake(TOKEN.encode())
    recipe = (Path(__file__).parents[2] / "docs/recipes.md").read_text()
    config = recipe.split("```yaml\n")[1].split("```")[0]
    config = config.replace(":8770", f":{port}").replace(
        "/etc/prometheus/bro-token", str(tmp_path / "token")
    )
    config = config.replace("route:\n", "route:\n  group_wait: 10ms\n  group_interval: 200ms\n")
    (tmp_path / "alertmanager.yml").write_text(config)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    manager = await asyncio.create_subprocess_exec(
        "prometheus-alertmanager",
        f"--config.file={tmp_path / 'alertmanager.yml'}",
        f"--storage.path={tmp_path / 'data'}",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
        "--log.level=error",
    )
    cleanup.push_async_callback(manager.wait)
    cleanup.callback(manager.kill)
    firing = {
        "labels": {"alertname": "DiskFull", "instance": "nas:9100", "severity": "critical"},
        "annotations": {"summary": "/srv is 97% full"},
        "startsAt": "2020-01-01T00:00:00Z",
    }

    async def post(alert):
        try:
            return (
                await local.http.post(f"http://{address}/api/v2/alerts", json=[alert])
            ).is_success
        except httpx.ConnectError:
            return False

    await eventually(lambda: post(firing))
    await local.context("alerts").until(lambda: local.notices, 30)
    await post(firing | {"endsAt": "2020-01-02T00:00:00Z"})
    await local.context("alerts").until(lambda: len(local.notices) > 1, 30)
    assert local.notices[0].startswith("🔔 [alertmanager] 🚨 DiskFull · nas:9100\n/srv is 97% full")
    assert local.notices[1].startswith("✅ [alertmanager] Resolved: DiskFull · nas:9100")


async def test_grafana_and_uptime_kuma(intake):
    """Neither is packaged, so these bodies follow their documentation."""
    local = await intake()

    def rule(name, status):
        return {"status": status, "labels": {"alertname": name}, "fingerprint": name}

    measured = rule("A", "firing") | {"values": {"B": 97.2}}

    def beat(status, message):
        monitor = {"id": 4, "name": "Wiki", "url": "https://"}
        return {"heartbeat": {"status": status}, "monitor": monitor, "msg": message}

    for tool, body in [
        ("grafana", {"alerts": [measured]}),
        ("grafana", {"alerts": [rule("A", "resolved"), rule("B", "firing")]}),
        ("grafana", {"alerts": [rule("B", "firing")]}),
        ("uptime-kuma", {"heartbeat": None, "monitor": None, "msg": "Testing"}),
        ("uptime-kuma", beat(0, "timeout")),
        ("uptime-kuma", beat(1, "200 - OK")),
    ]:
        assert (await local.http.post(f"/hook/{tool}", json=body)).status_code == 200
    assert [each.split("\n")[0] for each in local.notices] == [
        "🔔 [grafana] A",
        "✅ [grafana] Resolved: A",
        "🔔 [grafana] B",
        "🔔 [uptime-kuma] Testing",
        "🔔 [uptime-kuma] ❗ Wiki",
        "✅ [uptime-kuma] Resolved: Wiki",
    ]
    assert local.notices[0].endswith("\nB=97.2")


async def test_the_token_as_a_windows_editor_saves_it(intake):
    local = await intake(f"{TOKEN} \r\n".encode("utf-16"))
    in_query = base64.urlsafe_b64encode(f"Bearer {TOKEN}".encode()).decode().rstrip("=")
    answers = [
        await local.http.post("/t"),
        await local.http.post("/t", headers={"Authorization": "Bearer wrong"}),
        await local.http.get("/ping/wrong/job"),
        await local.http.post("/hook/grafana", json={"alerts": []}),
        await local.http.get(f"/ping/{TOKEN}/job"),
        await local.http.post(f"/t?auth={in_query}"),
    ]
    assert [each.status_code for each in answers] == [401, 401, 401, 401, 200, 200]


async def test_what_is_refused_leaves_nothing(intake):
    local = await intake(max_kilobytes=1)
    post = local.http.post
    answers = [
        await post("/t", headers={"Origin": "https://site.example"}),
        await local.http.get("/ping/k/job", headers={"Sec-Fetch-Site": "cross-site"}),
        await post("/t", headers={"Host": "site.example"}),
        await post("/t", content="x" * 1025),
        await post("/t", headers={"Priority": "loud"}),
        await post("/", content="{"),
        await post("/", json=[]),
        await post("/hook/alertmanager", json={"alerts": [{"labels": {"a": "b"}}, 3]}),
        await post("/ping/k/job/256"),
        await post("/ping/k/job?every=soon"),
        await post("/hook/nagios"),
    ]
    assert [each.status_code for each in answers] == [403] * 3 + [413] + [400] * 6 + [404]
    assert (local.notices, await local.call("heartbeat.list")) == ([], [])


async def test_the_rate_is_limited_and_a_tag_is_only_text(intake):
    local = await intake(requests_per_minute=2)
    answers = [await local.http.post("/t", content="#rec injected") for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert local.notices == ["🔔 [t] #rec injected"] * 2 and await local.call("memory.list") == []


async def test_no_success_is_answered_for_what_the_disk_refuses(intake, monkeypatch):
    local = await intake()
    run_sql = local.db.run

    def full_disk(sql, *parameters):
        if sql == "COMMIT":
            raise StorageError("the disk is full")
        return run_sql(sql, *parameters)

    with monkeypatch.context() as patch:
        patch.setattr(local.db, "run", full_disk)
        assert (await local.http.post("/t", content="first")).status_code == 503
    assert (await local.http.post("/t", content="second")).status_code == 200
    assert local.notices == ["🔔 [t] second"]


async def test_off_loopback_it_needs_a_token(local_with):
    with pytest.raises(InputError, match="needs a token_file"):
        await local_with(intake={"listen": "0.0.0.0:8770"})


async def test_a_port_that_is_taken_is_reported(local_with):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        local = await local_with(intake={"listen": f"127.0.0.1:{taken.getsockname()[1]}"})
        running = asyncio.create_task(local.owner.backgrounds.run())
        await local.context("intake").until(lambda: local.notices, 30)
        running.cancel()
    assert "cannot listen" in local.notices[0] and "⚠ Intake" in await local.say("#status")
