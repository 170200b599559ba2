"""The real daemon beside slow feeds, and with 1,000 watches: `python -m benchmarks.watch_polling`."""

import asyncio
import os
import statistics
import time

from benchmarks._rig import cpu_seconds, peak_mb, resident_mb, rig
from tests.watch.site import Site
from tests.watch.support import feed_of, rss

WATCHES, PAGES, SERVERS, POSTS = 1000, 100, 10, 20
LIMITS = {"messages_per_minute": 0}
NEWLINES = rss("One").replace("?>", "?>" + "\n" * 200_000)
# An HTML parser takes quadratic time over elements that are never closed.
RUNAWAY = "<html>" + "<div>" * 400_000


async def help_beside(bench, text):
    """Milliseconds for `#help`, for as long as `text` waits for its reply."""
    asking = asyncio.create_task(bench.ask(text))
    samples = []
    while not asking.done() or len(samples) < 20:
        samples.append(await bench.ask("#help"))
        await asyncio.sleep(0.05)
    return samples, await asking


def summary(samples):
    return (
        f"median {statistics.median(samples):.1f} ms, worst {max(samples):.1f} ms of {len(samples)}"
    )


async def beside_slow_feeds():
    async def silent(visit):
        await asyncio.sleep(5)
        return rss("Late")

    site = await Site().start()
    site.pages = {
        "/newlines": NEWLINES,
        "/runaway": RUNAWAY,
        "/silent": silent,
        "/quick": rss("Early"),
    }
    async with rig(limits=LIMITS) as bench:
        await bench.home.start()
        await bench.ask("#help")
        print("#help, while the daemon reads (target: 100 ms)")
        for name, text in {
            "a feed with 200,000 newlines": f"#watch add {site.url}/newlines",
            "a page that the parser cannot finish": f"#watch page {site.url}/runaway",
            "a feed that takes 5 s to answer": f"#watch add {site.url}/silent",
        }.items():
            samples, took = await help_beside(bench, text)
            print(f"  {name:38}{summary(samples)}; its own reply took {took / 1000:.1f} s")
        slow = asyncio.create_task(bench.ask(f"#watch add {site.url}/silent?again"))
        await asyncio.sleep(0.2)
        print(
            f"#watch add, beside the slow one: {await bench.ask(f'#watch add {site.url}/quick'):.0f} ms"
        )
        await slow
    await site.stop()


def feed(number, latest):
    entries = (
        {
            "title": f"Post {post} of blog {number}",
            "link": f"https://example.org/{number}/{post}",
            "description": f"{'compost ' * (post > POSTS and number % 50 == 0)}{'Some words. ' * 80}",
        }
        for post in range(latest, latest - POSTS, -1)
    )
    return feed_of(*entries, title=f"Blog {number}")


def page(number, loads):
    paragraphs = "".join(f"<p>Paragraph {line} of page {number}.</p>" for line in range(100))
    return f"<html><main>{paragraphs}<p>{loads} views. Updated {time.ctime()}</p><div class=ad>Offer {loads}</div>"


async def many_watches():
    sites = [await Site(f"127.0.0.{number + 1}").start() for number in range(SERVERS)]
    state, urls = {"latest": POSTS}, []
    for number in range(WATCHES):
        site = sites[number % SERVERS]
        if number < PAGES:
            site.pages[f"/{number}"] = lambda visit, n=number, site=site: page(n, len(site.visits))
        else:
            site.pages[f"/{number}"] = lambda visit, n=number: feed(n, state["latest"])
        urls.append(f"{site.url}/{number}")
    async with rig(limits=LIMITS) as bench:
        home = bench.home
        await home.start()
        pid, started = home.process.pid, time.perf_counter()
        for start in range(PAGES, WATCHES, 25):
            feeds = [
                {"url": url, "title": "", "keywords": "compost"} for url in urls[start : start + 25]
            ]
            await home.call("watch.follow", feeds=feeds)
        print(
            f"Importing {WATCHES - PAGES} feeds of {POSTS} posts: {time.perf_counter() - started:.0f} s"
        )
        for url in urls[:PAGES]:
            await bench.ask(f"#watch page {url}")
        print(
            f"Polling them and {PAGES} pages whose counters, dates and adverts change (target: 90 MB)"
        )
        for name, latest in (("nothing new", POSTS), ("a new post in every feed", POSTS + 1)):
            state["latest"] = latest
            cpu, started, samples = cpu_seconds(pid), time.perf_counter(), []
            polling = asyncio.create_task(home.call("watch.poll"))
            while not polling.done():
                samples.append(await bench.ask("#help"))
                await asyncio.sleep(0.2)
            sources = polling.result()["sources"]
            assert len(sources) == WATCHES and not any(each["error"] for each in sources)
            alerts = sum(each["new"] for each in sources if each["channel"].startswith("page"))
            print(
                f"  {name:26}{time.perf_counter() - started:.0f} s, {cpu_seconds(pid) - cpu:.1f} s of the daemon's CPU;"
                f" {sum(each['new'] for each in sources)} new posts, {alerts} from pages; #help {summary(samples)}"
            )
        print(f"The daemon holds {resident_mb(pid):.0f} MB, and its peak was {peak_mb(pid):.0f} MB")
    for site in sites:
        await site.stop()


if __name__ == "__main__":
    print(f"Load before the run: {os.getloadavg()[0]:.1f}")
    asyncio.run(beside_slow_feeds())
    asyncio.run(many_watches())
