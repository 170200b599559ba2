"""Files that go out."""

import asyncio
import io
import os
import re

import httpx
import pytest

from bro.api import Context, Unavailable
from bro_handlers.alerts import attaching
from tests.files.support import Blossom, files_sent, kept
from tests.media.stand_ins import MP3, StandIn
from tests.signals.support import exchange, join

PICTURE = b"\x89PNG\r\n\x1a\n" + os.urandom(300_000)
LOG = "".join(f"line {number} of the backup\n" for number in range(30_000))


@pytest.fixture
def choosy():
    blossom = Blossom()
    blossom.refusal = 415, "only pictures here"
    yield blossom
    blossom.stop()


async def test_bro_send_encrypts_afresh_for_the_owners_servers_and_falls_back(
    daemon, phone, server, choosy, tmp_path
):
    (tmp_path / "plot.png").write_bytes(PICTURE)
    await phone.publish(
        phone.sign(10063, "", [["server", choosy.url], ["server", f"{server.url}/"]])
    )

    assert (await daemon.bro("send", "the plot", "--file", tmp_path / "plot.png")).code == 0
    assert (
        await daemon.bro("send", "backup failed", "-", stdin=f"{LOG}password=hunter2\n")
    ).code == 0
    await phone.settle()
    picture, log = [each for each in phone.inbox.values() if each.text.startswith(server.url)]
    assert (
        server.opened(picture.text, picture.tags) == PICTURE
        and picture.tag("file-type") == "image/png"
    )
    assert server.opened(log.text, log.tags).decode() == f"{LOG}password=[•••]\n"
    assert all(
        picture.tag(name) != log.tag(name) for name in ("decryption-key", "decryption-nonce")
    )
    assert server.uploaders == [phone.public] * 2

    server.refusal = 413, "too big"
    refused = await daemon.bro("send", "the plot again", "--file", tmp_path / "plot.png")
    assert refused.code == 1 and "only pictures here" in refused.err and "too big" in refused.err
    assert refused.out == "The alert only: Sent.\n"
    await phone.notice("the plot again")
    await phone.notice("refuses encrypted files")
    assert kept(daemon) == []


async def test_a_long_alert_is_followed_by_its_whole_text_only_if_there_is_a_server(
    local_with, server
):
    for servers in ([], [server.url]):
        bro = await local_with(files={"blossom": servers})
        await bro.call("alerts.raise", source="cron", text=LOG[:50_000])
        await bro.idle()
        assert len(bro.notices) == 1 + len(servers) and kept(bro.home) == []
    [file] = files_sent(bro)
    assert server.opened(file.text, file.event.tags).decode() == LOG[:50_000]


async def test_no_key_or_nonce_is_used_twice_even_for_one_file(local_with, server):
    bro = await local_with(files={"blossom": [server.url]})
    links = [
        await bro.context("files").call("files.upload", data=b"same", name="a.txt")
        for _ in range(3)
    ]
    assert [len({link[name] for link in links}) for name in ("key", "nonce", "url")] == [3, 3, 3]


async def test_a_server_that_stores_something_else_or_is_down_is_named(local_with, server):
    server.refusal = 200, ""
    bro = await local_with(files={"blossom": [server.url, "http://127.0.0.1:9"]})
    with pytest.raises(Unavailable, match=r"does not confirm.*is not available"):
        await bro.context("files").call("files.upload", data=b"data", name="a.txt")
    assert "`bro export FOLDER`" in (await bro.dm("#export")).text


async def test_generated_media_goes_encrypted_and_needs_no_ipfs(local_with, server, cleanup):
    studio = StandIn()
    cleanup.callback(studio.stop)
    bro = await local_with(files={"blossom": [server.url]}, media={"speech_url": studio.url})
    reply = await bro.dm("#speak good morning", form="nip17")
    [file] = files_sent(bro)
    assert reply.text.startswith("✅") and "http" not in reply.text
    assert server.opened(file.text, file.event.tags) == MP3

    server.refusal = 415, "no"
    assert "refuses encrypted files" in (await bro.dm("#speak good night", form="nip17")).text


async def test_generated_media_falls_back_on_ipfs_and_says_that_it_is_public(
    local_with, choosy, kubo, cleanup
):
    studio = StandIn()
    cleanup.callback(studio.stop)
    bro = await local_with(
        files={"blossom": [choosy.url]}, media={"speech_url": studio.url}, ipfs=kubo
    )
    reply = (await bro.dm("#speak good morning", form="nip17")).text
    assert "public" in reply and "only pictures here" in reply and files_sent(bro) == []
    [link] = re.findall(r"http\S+", reply)
    assert (await asyncio.to_thread(httpx.get, link, trust_env=False)).content == MP3


async def test_a_video_that_lists_its_tracks_last_is_not_called_a_recording(local_with, server):
    video = b"\0\0\0\x18ftypisom" + bytes(3 * 10**6) + b"moov hdlr" + bytes(8) + b"vide"
    bro = await local_with(files={"blossom": [server.url]})
    link = await bro.context("files").call("files.upload", data=video, name="fox.mp4")
    assert link["type"] == "video/mp4"


async def test_a_peers_file_goes_through_the_home(
    local_with, server, cleanup, tmp_path, monkeypatch, capsys
):
    desktop = await local_with(files={"blossom": [server.url]})
    laptop = await join(cleanup, tmp_path / "laptop", desktop, "review@laptop")
    await exchange(desktop, laptop)
    loop = asyncio.get_running_loop()

    def call(operation, **arguments):
        return asyncio.run_coroutine_threadsafe(laptop.call(operation, **arguments), loop).result()

    async def bro_send(data):
        whole = attaching.Whole(io.BytesIO(data), "plot.png", "file")
        is_sent = await asyncio.to_thread(attaching.post, whole)
        await exchange(desktop, laptop)
        return is_sent

    async def no_relay_to_wait_for(*arguments):
        return False

    monkeypatch.setattr(attaching, "call", call)
    monkeypatch.setattr(Context, "delivered", no_relay_to_wait_for)
    assert await bro_send(PICTURE)
    [file] = files_sent(desktop)
    assert server.opened(file.text, file.event.tags) == PICTURE
    assert ["name", "laptop-plot.png"] in map(list, file.event.tags)
    assert server.uploaders == [desktop.phone.public]

    assert not await bro_send(PICTURE + bytes(3 * 10**6))
    assert "the most that a peer can send" in capsys.readouterr().err
    server.refusal = 413, "too big"
    await bro_send(PICTURE)
    assert "laptop-plot.png" in desktop.notices[-1] and "too big" in desktop.notices[-1]
    assert kept(desktop.home) == kept(laptop.home) == []
