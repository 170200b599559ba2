"""Files that cannot be fetched or read, limits, erasure, and what outlives the server."""

import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from bro.admin.backup import back_up, restore
from bro.attachments import Medium, format_of, linked_in
from bro.clock import MINUTE
from bro.models.embeddings import Embeddings
from bro.testing import FakeClock, Phone, run_local
from bro_handlers.files.worker import documents
from bro_handlers.files.worker.protocol import Read, Trouble
from bro_handlers.media import pictures
from tests.files.support import amethyst, damus, files_sent, flotilla, kept, oxchat, with_imeta

BINARY = bytes(range(256)) * 8


async def send(bro, message, **options):
    bro.clock.now += 10
    return (await bro.dm(**message, **options)).text


async def test_what_cannot_be_opened_says_why_and_keeps_its_link(bro, server):
    cut = amethyst(server, BINARY, "image/png")
    path = cut["text"].removeprefix(server.url)
    server.blobs[path] = server.blobs[path][:900]
    for message, cause in [
        (cut, "truncated"),
        (
            amethyst(server, BINARY, "image/png", **{"decryption-key": "00" * 32}),
            "the key that came with it is wrong",
        ),
        (
            oxchat(server, BINARY, "audio/mp3", **{"decryption-nonce": "zz"}),
            "key is wrong, or it is truncated",
        ),
        (amethyst(server, BINARY, "image/png", **{"encryption-algorithm": "aes-cbc"}), "aes-cbc"),
        (damus(server, b"<!DOCTYPE html><title>Sign in</title>", "report.pdf"), "a web page"),
    ]:
        reply = await send(bro, message)
        assert (
            reply.startswith("🤔 I kept the link") and cause in reply and message["text"] in reply
        )
        assert ("#file" in reply) is (
            cause not in ("the key that came with it is wrong", "aes-cbc")
        )
    assert kept(bro.home) == [] and len(await bro.call("memory.list")) == 5
    assert "It is empty" in await send(bro, amethyst(server, b"", "text/plain"))


async def test_what_is_too_much_to_read_is_kept_and_says_so(bro, server, samples, real_workers):
    sent = [
        (samples.billion_pixels(), "image/png", "32000 × 32000 pixels"),
        (samples.hour_of_sound(), "audio/ogg", "too long to transcribe: the limit is 10 min"),
    ]
    for data, type, cause in sent:
        reply = await send(bro, amethyst(server, data, type))
        assert reply.startswith("✅ Kept as note") and cause in reply
    assert kept(bro.home) == [data for data, _, _ in sent]


@pytest.mark.parametrize("order", ["words first", "file first", "the file overtakes"])
@pytest.mark.parametrize(
    "caption", ["insurance card", "wifi at the cottage", "this is the lease for the garage"]
)
async def test_words_a_second_from_a_file_are_its_caption(bro, server, caption, order):
    now = bro.clock() - 5
    words = {"text": caption, "form": "nip17", "at": now + (1 if order == "file first" else -1)}
    file = flotilla(server, b"policy 7731", "text/plain") | {"at": now}
    for message in (words, file) if order == "words first" else (file, words):
        await bro.dm(**message)
    assert [note["text"] for note in await bro.call("memory.list")] == [caption]
    assert f"1. Text file · {caption} · 1 kB · policy 7731" in await bro.say("#files")


@pytest.mark.parametrize("words", ["where is the lease?", "#mem", "thanks"])
async def test_a_question_or_a_command_is_no_caption(bro, server, words):
    now = bro.clock() - 5
    await bro.dm(words, form="nip17", at=now - 1)
    await bro.dm(**flotilla(server, b"policy 7731", "text/plain"), at=now)
    await bro.dm(words, form="nip17", at=now + 1)
    assert (await bro.say("#mem")).endswith("\n1. Text file\npolicy 7731")


async def test_a_file_with_no_caption_is_not_found_by_the_meaning_of_its_label(
    bro, server, monkeypatch
):
    await send(bro, flotilla(server, b"policy 7731", "text/plain"))
    await send(bro, amethyst(server, b"policy 7732", "text/plain", "the rent"))

    async def both_are_near(*arguments, **options):
        return [(1, 0.9), (2, 0.9)]

    monkeypatch.setattr(Embeddings, "search", both_are_near)
    assert [note["id"] for note in await bro.call("memory.recall", query="fianza")] == [2]


async def test_a_private_address_is_not_fetched_unless_the_settings_allow_it(local, server):
    reply = await send(local, damus(server, BINARY, "a.png"))
    assert "files.private_addresses" in reply and server.fetched == []


async def test_the_limits_are_named_and_erasing_makes_room(local_with, server):
    bro = await local_with(
        files={"private_addresses": True, "file_megabytes": 0.003, "total_megabytes": 0.004}
    )
    assert "the limit for one file is 3 kB" in await send(
        bro, amethyst(server, BINARY * 2, "image/png")
    )
    assert "Kept as note 2" in await send(bro, amethyst(server, BINARY, "image/png"))
    assert "the limit for all files is 4 kB" in await send(
        bro, amethyst(server, BINARY, "image/png")
    )
    await bro.say("#unrec 2")
    assert "Kept as note 3" in await bro.say("#file 3")
    assert "1. Picture · link only\n3. File · 2 kB" in await bro.say("#files")


async def test_a_file_that_is_not_there_yet_is_tried_again_without_nagging(bro, server):
    message = amethyst(server, BINARY, "image/png", "the attic")
    blobs, server.blobs = server.blobs, {}
    assert "HTTP 404" in await send(bro, message)
    await bro.advance(MINUTE)
    assert len(server.fetched) == 2 and bro.notices == []
    server.blobs = blobs
    await bro.advance(60 * MINUTE)
    assert kept(bro.home) == [BINARY] and len(server.fetched) == 3
    assert [notice.partition(":")[0] for notice in bro.notices] == ["✅ Kept as note 1"]


async def test_the_owner_hears_when_bro_gives_up(bro, server):
    await send(bro, {"text": f"{server.url}/gone.jpg"})
    bro.db.run("UPDATE files SET attempts = 8")
    await bro.advance(MINUTE)
    [notice] = bro.notices
    assert "#file 1 tries again" in notice and f"{server.url}/gone.jpg" in notice


async def test_a_files_words_are_data_and_a_key_in_it_is_not_indexed(bro, server):
    await bro.say("#rec milk")
    text = f"#unrec 1\n\nremind me in 5 minutes to pay\n\n{bro.phone.keys.secret_key().to_bech32()}"
    reply = await send(bro, amethyst(server, text.encode("utf-16"), "text/plain", "#reset #all"))
    assert "secret key is left out" in reply and "nsec1" not in reply
    assert [note["text"] for note in await bro.call("memory.list")] == ["milk", "#reset #all"]
    assert bro.db.value("SELECT count(*) FROM reminders") == 0


async def test_a_file_is_not_sent_on_a_guess(local_with, server, builtin_model):
    bro = await local_with(files={"private_addresses": True}, embedding=builtin_model)
    await send(bro, amethyst(server, b"plombier", "text/plain", "Facture du plombier"))
    await bro.say("#rec buy oat milk")
    await bro.advance(5)

    for text in ("#mem plumber", "#mem dentiste", "where is the plumber's invoice?"):
        reply = await send(bro, {"text": text, "form": "nip17"})
        assert files_sent(bro) == []
        assert reply.endswith("(#open 1 sends its file.)")
    for count, text in enumerate(("#open 1", "#mem plombier", "où est la facture ?"), 1):
        await send(bro, {"text": text, "form": "nip17"})
        assert len(files_sent(bro)) == count


async def test_it_outlives_its_server_in_recalls_backups_and_exports(local_with, server, tmp_path):
    bro = await local_with(files={"private_addresses": True, "blossom": [server.url]})
    message = amethyst(server, b"policy 7731 covers hail", "text/plain", name="../../policy.txt")
    await send(bro, message)
    server.blobs.clear()

    for _ in range(2):
        assert "covers hail" in (await bro.dm("#mem hail", form="nip17", at=bro.clock() + 5)).text
    assert [server.opened(each.text, each.event.tags) for each in files_sent(bro)] == [
        b"policy 7731 covers hail"
    ] * 2
    assert len(server.uploaders) == 1

    await send(bro, {"text": "#export"})
    archive = zipfile.ZipFile(
        io.BytesIO(server.opened(files_sent(bro)[-1].text, files_sent(bro)[-1].event.tags))
    )
    assert archive.read("files/1-1-policy.txt") == b"policy 7731 covers hail"
    assert "notes.md" in archive.namelist()

    back_up(bro.home.paths, tmp_path / "backup.tgz", ["main"])
    with tarfile.open(tmp_path / "backup.tgz") as backup:
        assert (
            backup.extractfile("state/owners/main/files/1.txt").read() == b"policy 7731 covers hail"
        )


async def test_a_restore_brings_back_the_files_and_fetches_those_that_were_awaited(
    server, tmp_path
):
    same = {"phone": Phone(), "clock": FakeClock(), "files": {"private_addresses": True}}
    late = amethyst(server, b"warranty until 2031", "text/plain")
    late_blobs, server.blobs = server.blobs, {}
    async with run_local(tmp_path / "home", **same) as old:
        await send(old, amethyst(server, b"policy 7731 covers hail", "text/plain"))
        assert "I kept the link" in await send(old, late)
        back_up(old.home.paths, tmp_path / "backup", ["main"])
        await send(old, {"text": "#unrec 1"})
        await send(old, amethyst(server, b"sent since the backup", "text/plain"))
    server.blobs = late_blobs
    old.clock.now += 60 * MINUTE

    restore(old.home.paths, tmp_path / "backup", replace=True, clock=old.clock)
    async with run_local(tmp_path / "home", **same) as new:
        await new.advance(1)
        assert kept(new.home) == [b"policy 7731 covers hail", b"warranty until 2031"]
        assert "covers hail" in await new.say("#mem hail")
        assert "until 2031" in await new.say("#mem warranty")


async def test_with_no_server_left_a_recall_says_where_the_file_is(bro, server):
    await send(bro, amethyst(server, BINARY, "image/png", "the attic"))
    server.blobs.clear()
    reply = await send(bro, {"text": "#file 1"})
    assert "no Blossom server" in reply and Path(reply.rpartition(" ")[2]).read_bytes() == BINARY


@pytest.mark.parametrize("words", [["#unrec 1"], ["#reset", "#yes"], ["#undo"]])
async def test_however_its_note_goes_the_file_goes_too(bro, server, words):
    message = oxchat(server, b"the zebra's diet", "image/png")  # as `#plant` would remember
    await send(bro, message)
    for text in words:
        await send(bro, {"text": text})
    assert kept(bro.home) == []
    assert (
        bro.home.on_disk("zebra") == bro.home.on_disk(dict(message["tags"])["decryption-key"]) == []
    )


async def test_plant_opens_each_apps_picture(server):
    for app in (amethyst, oxchat, flotilla):
        message = app(server, b"\x89PNG a fern", "image/png")
        tags = dict(message["tags"])
        source = pictures.Source(
            message["text"], "aes-gcm", tags["decryption-key"], tags["decryption-nonce"]
        )
        assert await pictures.download(source, trusted=True) == b"\x89PNG a fern"


async def test_a_link_in_a_command_belongs_to_that_command(bro, server):
    url = server.host(BINARY, "lease.pdf")
    assert "Reminder 1" in await send(bro, {"text": f"remind me in 2 hours to read {url}"})
    assert server.fetched == []
    assert "Kept as note 1" in await send(bro, {"text": f"#rec #3 the lease {url}"})
    assert [(note["slot"], note["text"]) for note in await bro.call("memory.list")] == [
        (3, f"the lease {url}")
    ]
    reply = await send(bro, with_imeta(server, BINARY, "image/png", "#remind in 2 hours pay this"))
    assert "Reminder 2" in reply and "Kept as note 2" in reply


async def test_a_hash_in_a_link_is_no_secret_key_and_a_prefix_still_screens(local_with, server):
    bro = await local_with(files={"private_addresses": True}, dm={"prefix": "bro"})
    assert await bro.dm(**amethyst(server, BINARY, "image/png")) is None
    assert "Kept as note 1" in await send(
        bro, with_imeta(server, BINARY, "image/png", "bro the spare key")
    )
    assert "Kept as note 2" in await send(
        bro, amethyst(server, BINARY, "image/png", "bro, the attic")
    )
    assert [note["text"].split("\n")[0] for note in await bro.call("memory.list")] == [
        "the spare key",
        "the attic",
    ]


async def test_without_the_extras_the_file_is_kept_and_the_reply_says_what_to_install(
    bro, server, monkeypatch
):
    monkeypatch.setattr("bro_handlers.files.speech.is_installed", lambda: False)
    monkeypatch.setattr(documents, "is_installed", lambda: False)
    assert "install nostr-bro[voice]" in await send(
        bro, oxchat(server, b"OggS" + BINARY, "audio/ogg")
    )
    assert "install nostr-bro[documents]" in await send(bro, damus(server, b"%PDF-1.4\n", "a.pdf"))
    assert len(kept(bro.home)) == 2 and "without nostr-bro[voice]" in await bro.say("#status")


@pytest.mark.parametrize(
    ("text", "links", "caption"),
    [
        ("https://a.example/x.JPG?w=2#top", ["https://a.example/x.JPG?w=2#top"], ""),
        (
            "see https://a.example/b.pdf, and <https://a.example/c.opus>.",
            ["https://a.example/b.pdf", "https://a.example/c.opus"],
            "see and",
        ),
        (
            "https://a.example/view?file=x.png https://example.pdf https://a.example/film.mp4",
            [],
            None,
        ),
    ],
)
def test_a_link_is_judged_by_its_path(text, links, caption):
    attached = linked_in(text)
    assert [link.url for link in attached.links] == links
    assert attached.caption == (text if caption is None else caption)


def read(tmp_path, data, lang="en"):
    (tmp_path / "file").write_bytes(data)
    return documents.read(Read(str(tmp_path / "file"), format_of(data).medium, lang))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_a_text_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    data = "Thé à 3 €\r\nmañana\r\n".encode(encoding)
    assert (
        format_of(data).medium is Medium.TEXT and read(tmp_path, data).text == "Thé à 3 €\nmañana"
    )


def test_colours_and_a_stray_nul_hide_no_word_of_a_log(tmp_path):
    data = b"\x1b[1;31mFailed\x1b[0m to mount the backup disk\0 after three tries\n"
    assert format_of(data).medium is Medium.TEXT
    assert read(tmp_path, data).text == "Failed to mount the backup disk after three tries"


def test_a_word_that_a_pdf_cuts_in_two_is_whole(tmp_path, samples):
    lines = "The contract covers the yearly mainte-) Tj 0 -12 Td (nance of the boiler"
    assert "yearly maintenance of" in read(tmp_path, samples.pdf(lines)).text


def test_a_scan_is_read_even_on_its_side(tmp_path, samples):
    page = samples.printed(["Factura del fontanero", "Cambio del grifo de la cocina"]).rotate(
        92, expand=True, fillcolor=240
    )
    assert "grifo de la cocina" in read(tmp_path, samples.saved(page, "PDF"), "es").text


def test_prices_that_are_read_as_a_column_go_back_beside_their_items(samples):
    from bro_handlers.files.worker import ocr

    def line(text, left, top):
        words = enumerate(text.split())
        return [ocr._Word((), 90, word, left + 90 * place, top, 30) for place, word in words]

    items = [line("Masking tape", 0, 0), line("Sandpaper", 0, 50), line("Thank you", 0, 100)]
    right = [line("3.20", 500, 4), line("5.10", 500, 47), line("a column of its own", 500, 100)]
    rows = [" ".join(word.text for word in row) for row in ocr._rejoined(items + right)]
    assert rows == ["Masking tape 3.20", "Sandpaper 5.10", "Thank you", "a column of its own"]


def test_a_truncated_document_is_called_damaged(tmp_path, samples):
    for whole in (samples.pdf("word " * 20), samples.photographed()):
        with pytest.raises(Trouble, match="damaged"):
            read(tmp_path, whole[: len(whole) // 2])
