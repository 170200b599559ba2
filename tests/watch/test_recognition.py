"""Which posts are new. Each case is a series of readings of one feed, and the last has `new` posts."""

import pytest

from bro.guard import Guard, History, Status
from bro.store.database import Database
from bro_handlers.watch import store
from bro_handlers.watch.pipeline.novelty import Reading
from bro_handlers.watch.posts.items import new_item
from bro_handlers.watch.posts.recognition import Scope
from bro_handlers.watch.store.schema import MIGRATIONS
from tests.watch.support import create, feed_of, hand_in, poll, post

DOWN = "Mail service is down"


def p(title, link="", id="", body="", at=None):
    return new_item(body, title=title, url=link and f"https://a.org{link}", id=id, at=at)


CASES = {
    "a second incident": ([p(DOWN, "/i/1", "1")], [p(DOWN, "/i/2", "2"), p(DOWN, "/i/1", "1")], 1),
    "one that replaces the first": ([p(DOWN, "/i/1", "1")], [p(DOWN, "/i/2", "2")], 1),
    "one with a hashed link": ([p(DOWN, "/i/xq", "1")], [p(DOWN, "/i/zk", "2")], 1),
    "one in next month's folder": ([p(DOWN, "/2027/01/down")], [p(DOWN, "/2027/02/down")], 1),
    "one with only its date": ([p(DOWN, at=1)], [p(DOWN, at=2), p(DOWN, at=1)], 1),
    "one after a recovery": (
        [p(DOWN, "/s", "1", at=1)],
        [p("Mended", "/s", "2", at=2)],
        [p(DOWN, "/s", "3", at=3)],
        1,
    ),
    "down, then up": ([p(DOWN, "/s")], [p("Mail service is up", "/s")], 1),
    "a symbol changes": ([p("✅ Mail", "/s")], [p("❌ Mail", "/s")], 1),
    "a reused link": (
        [p("Spring menu", "/m", "1", "Come")],
        [p("Summer menu", "/m", "2", "Come")],
        1,
    ),
    "a reused link, both listed": (
        [p("Spring", "/m", "1")],
        [p("Summer", "/m", "2"), p("Spring", "/m", "1")],
        1,
    ),
    "a short word differs": (
        [p("Flaw found in PHP", "/x", "1")],
        [p("Flaw found in PGP", "/x", "2")],
        1,
    ),
    "a version differs": ([p("Release 1.2", "/latest")], [p("Release 1.3", "/latest")], 1),
    "ids by position": (
        [p("Apples", "/a", "0")],
        [p("Pears", "/b", "0"), p("Apples", "/a", "1")],
        1,
    ),
    "one id for all": (
        [p("Apples", "/a", "x")],
        [p("Pears", "/b", "x"), p("Apples", "/a", "x")],
        1,
    ),
    "listed twice": ([], [p("Apples", "/a", "1"), p("Apples", "/a", "1", "more")], 1),
    "id and body change": ([p("Apples", "/a", "1", "one")], [p("Apples", "/a", "2", "two")], 0),
    "and the date too": ([p("Apples", "/a", "1", "one", 1)], [p("Apples", "/a", "2", "two", 2)], 0),
    "a rewritten title": ([p("Apples", "/a", "1")], [p("All about fruit", "/a", "1")], 0),
    "a typo, by link": ([p("Teh big harvest", "/a")], [p("The big harvest", "/a")], 0),
    "a typo, with a new id": ([p("A big harvset", "/a", "1")], [p("A big harvest", "/a", "2")], 0),
    "a typo, with a title only": ([p("A big harvst")], [p("A big harvest")], 0),
    "a typo in the link too": ([p("Big harvset", "/harvset")], [p("Big harvest", "/harvest")], 0),
    "a typo in the body": ([p("Apples", body="ripe nwo")], [p("Apples", body="ripe now")], 0),
    "paths move": ([p("Apples", "/blog/1", "/blog/1")], [p("Apples", "/posts/1", "/posts/1")], 0),
    "extensions go": ([p("Apples", "/apples.html")], [p("Apples", "/apples/")], 0),
    "all links are renamed": (
        [p(n, f"/p/{len(n)}") for n in ("Fig", "Pear", "Apple")],
        [p(n, f"/p/{n}") for n in ("Fig", "Pear", "Apple")],
        0,
    ),
    "paths move as a post comes": (
        [p("Apples", "/b/1")],
        [p("Pears", "/p/2"), p("Apples", "/p/1")],
        1,
    ),
    "paths move after an empty feed": ([p("Apples", "/b/1")], [], [p("Apples", "/p/1")], 0),
    "a post comes back": ([p("Apples", "/a")], [p("Pears", "/b")], [p("Apples", "/a")], 0),
    "dates are those of the request": ([p("Apples", "/a", at=1)], [p("Apples", "/a", at=2)], 0),
}


@pytest.mark.parametrize("case", CASES)
def test_new_posts(case):
    *readings, new = CASES[case]
    db = Database(":memory:", {"watch": MIGRATIONS})
    watch = store.save(db, "a.org", "feed", {})

    def count_new(items):
        reading = Reading(db, watch, items, Scope.WHOLE)
        posts = reading.posts()
        reading.remember(posts, 0)
        reading.finish(0)
        return sum(each.is_new for each in posts)

    assert [count_new(items) for items in readings][-1] == new
    assert count_new(readings[-1]) == 0


async def test_a_feed_may_repeat_itself_and_only_anothers_copy_is_left_out(local, site):
    def entry(number, title, path="/i"):
        return {
            "guid": f"urn:{path}{number}",
            "link": f"https://a.org{path}/{number}",
            "title": title,
        }

    site.pages = {"/a": feed_of(title="Status"), "/b": feed_of(title="Mirror")}
    for path in site.pages:
        await local.say(f"#watch add {site.url}{path}")
    php, git = (f"Critical vulnerability found in {name}" for name in ("PHP", "Git"))
    site.pages["/a"] = feed_of(entry(2, DOWN), entry(1, php))
    assert (await poll(local))[0].startswith("🔔 2 new")
    reused = entry(1, "Backups are late") | {"guid": "urn:9"}
    site.pages["/a"] = feed_of(entry(3, DOWN), entry(2, DOWN), reused)
    site.pages["/b"] = feed_of(entry(2, git, "/m"), entry(1, php, "/m"))
    [digest] = await poll(local)
    assert digest.startswith("🔔 3 new")
    assert all(text in digest for text in ("https://a.org/i/3", "Backups are late", git))
    assert php not in digest
    assert digest.endswith("1 copy of a post from another source (Mirror).")


async def test_an_id_is_the_same_written_with_a_decimal_point(local):
    await create(local)
    assert await hand_in(local, post("Soup of the day: leek", url="https://a.org/7", id=7))
    assert not await hand_in(local, post("Today we serve leeks", url="https://a.org/7", id=7.0))


async def test_a_scraper_too_may_reuse_a_link(local):
    await create(local)
    for number, text in enumerate(["Soup of the day: leek", "Soup of the day: pea"]):
        assert await hand_in(local, post(text, url="https://a.org/menu", id=number))


@pytest.mark.parametrize(
    ("first", "second", "for_agents", "elsewhere"),
    [
        (
            "Critical vulnerability found today in PHP",
            "Critical vulnerability found today in Git",
            "DOUBLON",
            "NEUF",
        ),
        ("Please switch kitchen lights on", "Please switch kitchen lights off", "DOUBLON", "NEUF"),
        (
            "Convert these files from Python to Rust",
            "Convert these files from Rust to Python",
            "DOUBLON",
            "NEUF",
        ),
        ("Explain memory safety rules", "Explain memory safety rules in C", "DOUBLON", "NEUF"),
        ("Explain the memory safety rules", "explain memory safety rules!", "DOUBLON", "DOUBLON"),
    ],
)
def test_the_guard_is_stricter_in_the_chat_than_for_agents(first, second, for_agents, elsewhere):
    guard = Guard.open()
    for history, status in ((History.AGENTS, for_agents), (History.CHAT, elsewhere)):
        guard.add(first, history)
        assert guard.check(second, history).status is Status(status)


async def test_a_mirrors_own_second_incident_is_no_copy(local, site):
    def incidents(host, count):
        entries = ({"link": f"https://{host}/i/{n}", "title": DOWN} for n in range(count, 0, -1))
        return feed_of(*entries)

    site.pages = {"/a": feed_of(), "/b": feed_of()}
    for path in site.pages:
        await local.say(f"#watch add {site.url}{path}")
    for at_a, at_b, reported in [(1, 1, "a.org/i/1"), (1, 2, "b.org/i/2"), (3, 2, "a.org/i/")]:
        site.pages = {"/a": incidents("a.org", at_a), "/b": incidents("b.org", at_b)}
        [digest] = await poll(local)
        assert digest.startswith("🔔 1 new post") and reported in digest
