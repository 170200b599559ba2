"""`bro plan serve`, in a real browser. A failed test leaves its screenshots in its temporary folder."""

import json
import re
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from bro_handlers.planner.proofs import audit
from bro_handlers.planner.reading import example_text
from tests.planner.cases import example, switches
from tests.support.home import BRO

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def url():
    with subprocess.Popen(
        [BRO, "plan", "serve", "--port", "0", "--lang", "fr"], stdout=subprocess.PIPE
    ) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline().decode())[0]
        finally:
            server.terminate()


async def edit(page, text):
    await page.evaluate("document.getElementById('editor').open = true")
    await page.fill("#text", text)
    await page.click("#solve")


async def look(page, file):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    await page.screenshot(path=file, full_page=True)


@pytest.mark.asyncio(loop_scope="module")
@pytest.mark.parametrize("width", [360, 1280])
async def test_the_page(page, url, width, tmp_path):
    await page.set_viewport_size({"width": width, "height": 800})
    await page.goto(url)
    verdict = page.locator("#verdict")
    await expect(verdict).to_contain_text("Coût au pire : 9, le minimum prouvé.")
    await expect(page.locator(".world")).to_have_count(3)

    await page.get_by_role("button", name="Monde 3").click()
    await expect(page.locator("#replay")).to_contain_text("Coût total 9")
    steps = ["count_charges", "refund_charge", "refund_charge", "void_booking", "free_seat"]
    await expect(page.locator(".taken > li > .step code")).to_have_text(steps)
    await look(page, tmp_path / "replay.png")

    async with page.expect_download() as download:
        await page.click("#export")
    assert (
        audit(json.loads((await (await download.value).path()).read_text()))["worst_case_cost"] == 9
    )

    await page.select_option("#lang", "es")
    await expect(verdict).to_contain_text("el mínimo demostrado")
    await page.get_by_label("count_charges").uncheck()
    await expect(verdict).to_contain_text("está desactivada. Actívala")
    await expect(page.locator("#tree")).to_be_hidden()
    await look(page, tmp_path / "review.png")

    await page.select_option("#lang", "en")
    await page.select_option("#case", "deployment")
    await expect(verdict).to_contain_text("Worst cost: 15")
    await look(page, tmp_path / "deployment.png")

    await edit(page, json.dumps(example(traces=[])))
    await expect(verdict).to_contain_text('Did you mean "trace"?')

    await edit(page, json.dumps(switches(6)))
    await page.get_by_role("button", name="Show more").click()
    await expect(page.locator(".world")).to_have_count(48)
    await page.locator(".branch > summary").first.click()
    await expect(page.locator("#tree .observe code")).to_have_text(["read_s00", "read_s01"])

    await edit(
        page, re.sub("charges|refund_charge|held|A concert", MARKUP, example_text("double-charge"))
    )
    await expect(verdict).to_contain_text("Worst cost: 9")
    await page.get_by_role("button", name="World 2").click()
    for part in ("about", "observations", "worlds", "common", "tree", "replay"):
        await expect(page.locator(f"#{part}")).to_contain_text(MARKUP)
    await expect(page.locator("img")).to_have_count(0)
    await look(page, tmp_path / "markup.png")


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/setup", {}, 200),
        ("GET", "/setup", {"Host": "elsewhere.example"}, 403),
        ("GET", "/setup", {"Origin": "null"}, 403),
        ("POST", "/solve", {"Origin": "http://elsewhere.example"}, 403),
        (
            "POST",
            "/solve",
            {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
            403,
        ),
        ("POST", "/solve", {"Content-Length": "99999999"}, 413),
        ("POST", "/solve", {}, 400),
        ("GET", "/../server.py", {}, 404),
    ],
)
def test_only_its_own_page_is_served(url, method, path, headers, status):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request(method, path, headers=headers)
    assert connection.getresponse().status == status
    connection.close()
