"""Page watches: the rules on their own, then through the chat."""

import itertools
import json

import pytest

from bro.api import Refusal
from bro.clock import DAY, HOUR
from bro_handlers.watch.pages.changes import compare
from bro_handlers.watch.pages.numbers import first_number
from bro_handlers.watch.pages.snapshot import take_snapshot
from bro_handlers.watch.parsing.document import Document
from tests.watch.support import poll

TEXT = "<h1>Town pool</h1><p>Open from 9:00 to 18:00 on weekdays.</p>"


def snapshot(body, selector="", of_number=False, lang="en"):
    page = f'<!doctype html><html lang="{lang}"><title>Pool</title>{body}'
    return take_snapshot(Document("https://a.org/", page.encode()), selector, of_number)


def changes(before, after, selector=""):
    old, new = (snapshot(each, selector)["lines"] for each in (before, after))
    memory = compare(None, old, old, "2027-01-08")["memory"]
    return compare(memory, new, new, "2027-01-09")["shown"]


@pytest.mark.parametrize(
    ("noise", "before", "after"),
    [
        ("<p>{} views</p>", "1,204", "1,311"),
        ("<p>Visiteurs : {}</p>", "10 412", "10 430"),
        ("<p>You are visitor number {}</p>", 41, 42),
        ("<p>{} personnes regardent ce produit</p>", 3, 12),
        ("<p>Comments ({})</p>", 3, 4),
        ('<p>Seen <span class="hitCounter">{}</span></p>', 7, 8),
        ("<p>Last updated: {}</p>", "2027-01-08T10:00:03Z", "2027-03-09T11:30:00Z"),
        ("<p>Mis à jour le {}</p>", "8 janvier 2027 à 10h05", "9 janvier 2027 à 7h00"),
        ("<p>{}</p>", "Friday, January 8th, 2027", "Saturday, January 9th, 2027"),
        ("<p>El tiempo del {}</p>", "viernes 8 de enero", "sábado 9 de enero"),
        ("<p>Bulletin du {}</p>", "08/01/2027", "09/01/2027"),
        ("<p>{}</p>", "10:42", "11:12"),
        ("<p>Posted {} by Ann</p>", "5 minutes ago", "yesterday at 10:05"),
        ("<p>Publié {}</p>", "il y a 2 h", "il y a un jour"),
        ("<p>Page generated in {} s. © 2027</p>", 0.021, 0.4),
        ("<p>Sale ends in {}</p>", "02:10:33", "01:40:33"),
        ('<div class="ad-slot">{}</div>', "Buy shoes", "Cheap flights"),
        ('<div id="pub">{}</div>', "Chaussures", "Vols"),
        ("<p>Sponsored: {}</p>", "shoes", "flights"),
        ("<aside>{}</aside>", "Top story", "Other story"),
        ("<p hidden>{}</p>", "a", "b"),
        ("<ul>{}</ul>", "<li>Ann<li>Bob", "<li>Bob<li>Ann"),
        ("<div>{}</div>", "<p>Bring a <b>cap</b></p>", '<p class="x">Bring  a\ncap</p>'),
    ],
)
def test_noise_is_no_change(noise, before, after):
    assert changes(TEXT + noise.format(before), TEXT + noise.format(after)) == []


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (
            TEXT,
            TEXT.replace("18:00", "17:00"),
            ["~ Open from 9:00 to [18:00 → 17:00] on weekdays."],
        ),
        (TEXT, TEXT + "<p>Closed for repairs.</p>", ["+ Closed for repairs."]),
        (TEXT + "<p>Lifeguard wanted</p>", TEXT, ["− Lifeguard wanted"]),
        ("<p>Gala on 12 March</p>", "<p>Gala on 19 March</p>", ["~ Gala on [12 → 19] March"]),
        ("<p>3 places left</p>", "<p>0 places left</p>", ["~ [3 → 0] places left"]),
        ("<b>Épuisé</b>", "<b>En stock</b>", ["~ [Épuisé → En stock]"]),
        (
            "<table><tr><td>Adult<td>4 €</table>",
            "<table><tr><td>Adult<td>5 €</table>",
            ["~ Adult · [4 → 5] €"],
        ),
        (
            f'<div class="has-sidebar">{TEXT}</div>',
            f'<div class="has-sidebar">{TEXT}<p>Sauna</div>',
            ["+ Sauna"],
        ),
        (
            f"<p>{'word ' * 90}old {'end ' * 90}",
            f"<p>{'word ' * 90}new {'end ' * 90}",
            [f"~ … {'word ' * 5}[old → new] {'end ' * 5}…"],
        ),
    ],
)
def test_a_change_reads_in_a_line(before, after, shown):
    assert changes(before, after) == shown


def test_a_selector_narrows_the_page_and_may_name_a_date():
    page = '<p id="next">{}</p><p>{}</p>'
    assert changes(page.format("2027-02-01", "a"), page.format("2027-02-01", "b"), "#next") == []
    assert changes(page.format("2027-02-01", "a"), page.format("2027-02-08", "a"), "#next")


@pytest.mark.parametrize(
    ("written", "lang", "value"),
    [
        *(
            (each, "", 1249)
            for each in (
                "1 249,00 €",
                "1\u202f249\xa0€",
                "$1,249.00",
                "1.249,00 €",
                "CHF 1'249.–",
                "1249 euros",
                "1.249 €",
            )
        ),
        ("79€99", "fr", 79.99),
        ("1,849 €", "fr", 1.849),
        ("£1,849", "en-GB", 1849),
        ("0.125", "fr", 0.125),
        ("₹1,24,900", "en", 124900),
        ("1.234.567", "es", 1234567),
        ("2 for 19,90 €", "fr", 19.9),
        ("−5 °C", "", -5),
        ("1,5k", "fr", 1500),
    ],
)
def test_numbers_in_their_usual_spellings(written, lang, value):
    assert first_number(written, lang).values[0] == value


def ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


OFFER = {"@type": "Product", "offers": {"price": "1249.00", "priceCurrency": "EUR"}}


@pytest.mark.parametrize(
    ("body", "selector"),
    [
        (ld(OFFER) + "<p>Was 1 500 €, delivery 9 €</p>", ""),
        (ld({"@graph": [{"@type": "WebSite"}, OFFER]}) + '<div id="root"></div>', ""),
        (
            ld(
                {
                    "offers": [
                        {"price": 1300},
                        {"priceSpecification": {"price": 1249, "priceCurrency": "EUR"}},
                    ]
                }
            ),
            "",
        ),
        (
            ld(
                {
                    "offers": {
                        "@type": "AggregateOffer",
                        "lowPrice": "1 249,00",
                        "priceCurrency": "EUR",
                    }
                }
            ),
            "",
        ),
        ('<p>9 €</p><span itemprop="price" content="1249">1 249 €</span>', ""),
        (
            '<meta property="product:price:amount" content="1249"><meta property="product:price:currency" content="EUR">',
            "",
        ),
        ('<p>Port : 9 €</p><p class="price"><del>1 500 €</del> 1 249,00 €</p>', ""),
        ("<nav>Panier : 0 €</nav><p>Seulement 1 249 € !</p>", ""),
        (ld({"offers": {"price": 5}}) + '<p class="p">1 249<sup>00</sup> €</p>', ".p"),
    ],
)
def test_the_price_is_found(body, selector):
    assert snapshot(body, selector, True, "fr")["amount"] == {"value": 1249, "unit": "€"}


@pytest.mark.parametrize(
    ("body", "selector", "of_number", "refusal"),
    [
        ('<div id="root"></div><script src="a.js"></script>', "", False, "needs_javascript"),
        ("<p>Loading…</p><script></script>", ".price", True, "needs_javascript"),
        (TEXT, ".gone", False, "selector_unmatched"),
        (TEXT, "p[", False, "bad_selector"),
        (TEXT, "h1", True, "selector_no_number"),
        (TEXT, "", True, "no_number"),
        ("<p>4 € or 5 €</p>", "", True, "several_numbers"),
    ],
)
def test_what_cannot_be_followed(body, selector, of_number, refusal):
    with pytest.raises(Refusal, match=refusal):
        snapshot(body, selector, of_number)


async def test_an_unchanged_page_never_alerts_and_each_change_does(local, site):
    state, loads = {"text": TEXT}, itertools.count()

    def page(visit):
        load = next(loads)
        advert = ["Try our shoes", "Fly to Rome", "Lose weight"][load % 3]
        stamp = local.context("watch").spell(local.clock())
        return f"<title>Pool</title>{state['text']}<div class=box>{advert}</div><p>{load} views, {stamp}"

    site.pages["/pool"] = page
    assert "Pool · 127.0.0.1 (daily at 08:00): every change" in await local.say(
        f"#watch page {site.url}/pool"
    )
    for _ in range(3):
        local.clock.now += DAY
        assert await poll(local) == []
    for hour in ("17:00", "18:00", "17:00"):
        state["text"] = TEXT.replace("18:00", hour)
        [digest] = await poll(local)
        assert f"→ {hour}] on weekdays.\n{site.url}/pool\n↳ the page has changed" in digest
        assert digest.startswith("🔔 1 update for you")


async def test_a_price_alerts_each_time_it_crosses_the_limit(local_with, site):
    local = await local_with(owner={"lang": "fr"})

    async def price_becomes(price):
        site.pages["/tv"] = f'<html lang="fr"><title>Télé</title><b class="prix">{price}</b>'
        before = len(local.notices)
        await local.advance(HOUR)
        return local.notices[before:]

    await price_becomes("1 249,00 €")
    await local.say(f"#veille page {site.url}/tv b.prix sous 900")
    reply = await local.say(f"#veille page {site.url}/tv b.prix sous 1.200 €")
    assert (
        "1. Télé · 127.0.0.1 (aussitôt) : quand ça passe sous 1 200 € (actuellement 1 249 €)"
        in reply
    )
    assert await price_becomes("1 200,00 €") == []
    assert (
        "Maintenant 1 199,90 €, sous 1 200 € (c'était 1 200 €)"
        in (await price_becomes("1 199,90 €"))[0]
    )
    assert await price_becomes("1 150 €") == await price_becomes("1 300 €") == []
    assert len(await price_becomes("1 199,90 €")) == 1

    await price_becomes("épuisé")
    listing = await local.say("#veille")
    assert "(dernier relevé : 1 199,90 €)" in listing and "actuellement" not in listing


async def test_a_selector_that_stops_matching_is_reported_once(local, site):
    site.pages["/"] = '<p data-id="3">Sold out</p>'
    assert "“Sold out”" in await local.say(f"#watch page {site.url} p[data-id=“3”]")
    site.pages["/"] = "<p>A new design</p>"
    await local.advance(HOUR)
    [alert] = local.notices
    assert 'the selector p[data-id="3"] matches nothing' in alert


async def test_a_page_with_no_feed_is_offered_with_its_keywords(local, site):
    site.pages["/news"] = TEXT
    assert "no feed" in await local.say(f"#watch add {site.url}/news sauna")
    assert "Watching this page" in await local.say("#yes")
    site.pages["/news"] += "<p>New towels</p>"
    assert await poll(local) == []
    site.pages["/news"] += "<p>The sauna opens</p>"
    assert "+ The sauna opens" in (await poll(local))[0]


async def test_a_page_that_needs_javascript_is_refused(local, site):
    site.pages["/"] = '<div id="app"></div><script src="/app.js"></script>'
    assert "needs JavaScript" in await local.say(f"#watch page {site.url}")
    assert "not one number" in await local.say(f"#watch page {site.url} below cheap")
    assert await local.call("watch.list") == []
