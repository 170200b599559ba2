"""OPML in and out, by the real command."""

from xml.etree import ElementTree

import pytest

from bro.api import InputError
from bro_handlers.watch import opml
from tests.watch.support import rss


@pytest.mark.parametrize(
    "outline",
    [
        '<outline text="R&amp;D" xmlUrl="https://a.org/f?a=1&amp;region=2"/>',
        '<outline text="Folder"><outline title="R&D" xmlurl=" https://a.org/f?a=1&region=2 "></outline>',
        "<OUTLINE TEXT='R&amp;D' type='rss' url='https://a.org/f?a=1&amp;region=2'/>" * 2,
    ],
)
def test_exports_as_readers_write_them(outline):
    [feed] = opml.read(
        f"<?xml version='1.0'?><opml><head><title/></head><body>{outline}</body></opml>"
    )
    assert (feed["title"], feed["url"]) == ("R&D", "https://a.org/f?a=1&region=2")


def test_a_file_with_no_feed_says_so():
    with pytest.raises(InputError, match="lists no feed"):
        opml.read(rss("A feed is not a list of feeds"))


async def test_in_with_progress_and_failures_then_out(daemon, site, tmp_path):
    site.pages = {f"/{number}": rss("Old") for number in range(28)} | {"/page": "<html>Hello"}
    outlines = [
        f'<outline text="Blog é{n}" xmlUrl="{site.url}/{n}" bro:keywords="a, b"/>'
        for n in range(29)
    ]
    outlines.append(f'<outline xmlUrl="{site.url.replace("//", "//ann:hunter2@")}/page"/>')
    (file := tmp_path / "feeds.opml").write_text(
        f"<opml><body>{''.join(outlines)}</body></opml>", "utf-16"
    )
    run = await daemon.bro("watch", "import", file)
    assert run.code == 1
    assert run.err.splitlines()[1:] == ["25/30 read, 0 failed", "30/30 read, 2 failed"]
    assert run.out.startswith("28 added, 0 already watched, 2 failed.")
    assert f"Blog é28 <{site.url}/28>: 127.0.0.1 answered with the error 404" in run.out
    assert "hunter2" not in run.out

    await daemon.call("watch.create", account="shop.example", channel="offers")
    run = await daemon.bro("watch", "export", "--opml")
    assert run.err == "Left out, for they have no feed:\n29. shop.example offers\n"
    exported = run.out
    assert len(ElementTree.fromstring(exported).findall("body/outline")) == 28
    feeds = opml.read(exported)
    assert feeds[0] == {"url": f"{site.url}/0", "title": "Blog é0", "keywords": "a, b"}
    assert {each["outcome"] for each in await daemon.call("watch.follow", feeds=feeds)} == {"known"}
