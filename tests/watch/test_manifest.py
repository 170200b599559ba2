import json
import time
from itertools import product

import pytest

from bro.errors import InputError
from bro.store.database import Database
from bro.testing import FakeClock
from bro_handlers.watch import store
from bro_handlers.watch.scrapers import logs
from bro_handlers.watch.store.schema import MIGRATIONS
from tests.watch.support import create, rss

RECORD = {
    "channel": "timeline",
    "suggestion": "Oui",
    "created_at": "2027-01-07T10:00:00+00:00",
    "resolved": False,
}
ENTRY = {"channel": "timeline", "keywords": ["jardin"], "colour": "green"}
MANIFEST = {
    "mastodon.social": {
        "cid": "Qm1",
        "enabled": True,
        "params": {"channels": [ENTRY], "pending_feedback": [RECORD], "theme": {"dark": True}},
    },
    "_bro_commands": {"last_check": 1},
    "version": 2,
}


async def published(local):
    await local.idle()
    events = map(json.loads, local.db.column("SELECT event FROM outbox ORDER BY number"))
    return [event for event in events if event["kind"] == 31903]


async def test_a_manifest_comes_back_whole_however_often_it_is_imported(local):
    for _ in range(2):
        await local.call("watch.import", text=json.dumps(MANIFEST))
        assert await local.call("watch.export") == MANIFEST


async def test_suggestions_inside_a_channel_are_read_too(local):
    nested = {"a.org": {"params": {"channels": [ENTRY | {"pending_feedback": [RECORD]}]}}}
    await local.call("watch.import", text=json.dumps(nested))
    assert (await local.say("#ok")).startswith("✅")
    assert (await local.call("watch.examples", account="a.org"))[0]["actual_text"] == "Oui"


@pytest.mark.parametrize(
    "params", [3, {"channels": {"a": 1}}, {"channels": [{}]}, {"channels": [ENTRY, ENTRY]}]
)
async def test_a_bad_manifest_changes_nothing(local, params):
    with pytest.raises(InputError, match=r"b\.org"):
        await local.call("watch.import", text=json.dumps(MANIFEST | {"b.org": {"params": params}}))
    assert await local.call("watch.export") == {}


async def test_saving_keeps_the_numbers(local):
    await local.call("watch.import", text=json.dumps(MANIFEST))
    params = (await local.call("watch.load", account="mastodon.social"))["params"]
    params["channels"].insert(0, {"channel": "first"})
    await local.call("watch.save", account="mastodon.social", params=params)
    assert "1. mastodon.social timeline" in await local.say("#watch")
    assert (await local.say("#ok 1")).startswith("✅")


async def test_it_is_published_encrypted_and_only_when_it_changes(local):
    assert await published(local) == []
    await create(local, "secret subject")
    await local.idle()
    for _ in range(2):
        await local.say("#watch 1 always on")
        await local.idle()
    first, second = await published(local)
    assert second["created_at"] > first["created_at"]
    assert second["tags"] == [["d", "bro-manifest"]]
    assert json.loads(local.context("watch").nostr.decrypt(second["content"])) == await local.call(
        "watch.export"
    )


async def test_astroports_form_is_merged_with_the_stations(local_with, phone, relay, site):
    theirs = {
        "mastodon.social": {
            "cid": "Qm2",
            "params": {"channels": [ENTRY, {"channel": "theirs"}, {"channel": "gone"}]},
        },
        "shop.example": {"cid": "Qm3"},
    }
    await phone.connect(relay)
    await phone.publish(phone.sign(31903, json.dumps(theirs), [["d", "cookies"]]))
    local = await local_with(
        phone=phone, relays=[relay], clock=FakeClock(time.time()), watch={"manifest": "astroport"}
    )
    await local.call("watch.import", text=json.dumps(MANIFEST))
    await create(local, account="mastodon.social", channel="gone")
    site.pages["/feed"] = rss("A")
    for text in (
        "#watch 1 keywords miel",
        "#watch remove 2",
        f"#watch add {site.url}/feed?token=s3cret",
    ):
        await local.say(text)
    event = (await published(local))[-1]
    manifest = json.loads(event["content"])
    assert event["tags"] == [["d", "cookies"], ["t", "cookies"], ["t", "uplanet"]]
    assert (manifest["shop.example"], manifest["mastodon.social"]["cid"]) == ({"cid": "Qm3"}, "Qm2")
    channels = {
        each["channel"]: each.get("keywords")
        for each in manifest["mastodon.social"]["params"]["channels"]
    }
    assert channels == {"timeline": ["miel"], "theirs": None}
    assert "s3cret" not in event["content"]


async def test_astroports_form_is_not_written_unread(local_with, relay):
    await relay.stop()
    local = await local_with(relays=[relay], watch={"manifest": "astroport"})
    await create(local)
    assert await published(local) == []
    assert "manifest is not published" in await local.say("#status")


async def test_a_log_comes_back_intact_from_a_real_kubo(local_with, kubo):
    local, text = await local_with(ipfs=kubo), "relevé 🌱\r\n" * 5000
    await local.call("watch.store_log", account="a.org", text="an earlier run")
    cid = await local.call("watch.store_log", account="a.org", text=text)
    assert (await local.call("watch.export"))["a.org"]["log_cid"] == cid
    logs.file_of(local.context("watch"), "a.org").unlink()
    assert (await local.call("watch.log", account="a.org"))["text"] == text


async def test_a_log_falls_back_on_the_disk_sealed(local_with, site):
    local = await local_with(ipfs={"url": site.url})
    await local.call("watch.import", text=json.dumps({"../a.org": {"log_cid": "QmAnEarlierRun"}}))
    assert await local.call("watch.store_log", account="../a.org", text="session=hunter2") is None
    assert (await local.call("watch.log", account="../a.org"))["text"] == "session=hunter2"
    assert (await local.call("watch.log", account="b.org"))["text"] is None
    assert not local.home.on_disk("hunter2")


def test_what_is_polled_is_what_reads_as_on_and_has_a_source():
    db = Database(":memory:", {"watch": MIGRATIONS})
    switches = [{}, *({"enabled": each} for each in (True, False, None, 0, 1, "", "no", [], {}))]
    sources = [{"kind": "feed", "url": "https://a.org"}, {"kind": "feed"}, "feed", None]
    for number, (outer, inner, source) in enumerate(product(switches, switches, sources)):
        store.save(db, f"{number}.org", "feed", inner | {"source": source})
        store.update_domain(db, f"{number}.org", **outer)
    expected = [each.number for each in store.watches(db) if each.enabled and each.entry.source]
    assert [each.number for each in store.polled(db)] == expected != []
