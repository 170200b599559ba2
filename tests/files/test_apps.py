"""Each app's form, through a real relay to the real daemon."""

import asyncio
import os
import re
import time
from datetime import UTC, datetime

import pytest

from tests.files.support import amethyst, damus, flotilla, kept, oxchat, with_imeta
from tests.support.shared import shared_data

MINUTES = {
    "en create a timer for 5 minutes": 5,
    "en set a timer for 3 hours and 10 minutes": 190,
    "es ajusta temporizador de 5 minutos": 5,
    "es inicia temporizador de 3 horas": 180,
    "fr minuteur 1 heure": 60,
    "fr minuteur 10 minutes": 10,
}
RECORDINGS = [(clip, form) for clip in MINUTES for form in ("m4a", "opus")]
# Each takes seconds. CI hears all twelve; otherwise, one for each language.
HEARD = (
    RECORDINGS if os.environ.get("BRO_TEST_NO_SKIPS") else [RECORDINGS[each] for each in (2, 7, 10)]
)


async def test_a_skewed_receipt_and_a_pdf_are_found_by_a_word_and_come_back(
    live, phone, server, samples
):
    receipt = samples.photographed()
    contract = samples.pdf(
        "Contrat d'entretien de la chaudière, à renouveler avant le 3 mars",
        "Franchise : 75 euros, selon les conditions générales ci-jointes",
    )
    photo = await phone.ask(
        **amethyst(server, receipt, "image/jpeg", "pour la salle de bain"), timeout=120
    )
    link = damus(server, contract, "contrat.pdf")
    document = await phone.ask(**link)
    assert photo.text.startswith("✅ Kept as note 1: Picture") and document.text.startswith(
        "✅ Kept as note 2: PDF"
    )
    assert (photo.form, document.form) == ("nip17", "nip04")
    assert kept(live) == [receipt, contract]

    found = (await phone.ask("#mem mitigeur", "nip17")).text
    assert "pour la salle de bain" in found and "Robinet mitigeur 48,90" in found
    file = await phone.notice(server.url)
    assert server.opened(file.text, file.tags) == receipt and file.tag("file-type") == "image/jpeg"
    found = (await phone.ask("what is the franchise?")).text
    assert "75 euros" in found and link["text"] in found

    assert (await phone.ask("#unrec 1")).text.startswith("✅")
    assert kept(live) == [contract] and live.on_disk("mitigeur") == []
    assert "Traceback" not in live.log


async def test_the_other_apps_files_are_kept_with_their_captions(live, phone, server):
    now = int(time.time())
    await phone.ask(**oxchat(server, b"boiler pressure 1.5 bar", "text/plain"), at=now - 40)
    await phone.ask(
        **with_imeta(server, b"meter reading 88213", "text/plain", "gas meter"), at=now - 30
    )
    await phone.ask("the cellar's fuse box is behind the blue door", "nip17", at=now - 20)
    await phone.ask(**flotilla(server, b"fuse seven feeds the oven", "text/plain"), at=now - 19)
    await phone.ask(**flotilla(server, b"warranty until 2031", "text/plain"), at=now - 10)
    assert (
        "caption of note 4"
        in (await phone.ask("we bought the dishwasher at Morel's in May", "nip17", at=now - 9)).text
    )

    texts = [note["text"].splitlines()[0] for note in await live.call("memory.list")]
    assert texts == [
        "Text file",
        "gas meter",
        "the cellar's fuse box is behind the blue door",
        "we bought the dishwasher at Morel's in May",
    ]
    for number, word in enumerate(["pressure", "88213", "oven", "warranty"], 1):
        assert f"\n{number}. " in (await phone.ask(f"#mem {word}")).text


@pytest.mark.timeout(1200)
async def test_voice_notes_set_the_right_timers_and_the_first_fetches_the_model(
    home, phone, relay, server, samples, whisper, tmp_path
):
    """It comes through the hub's client into an empty cache of BRO's, as with `make model`."""
    from huggingface_hub.constants import HF_HUB_CACHE

    cache = tmp_path / "cache"
    home.env |= {"HF_HUB_CACHE": HF_HUB_CACHE, "HF_HUB_OFFLINE": "1", "XDG_CACHE_HOME": str(cache)}
    await phone.connect(relay)
    live = await home.set_up(phone, [relay], files={"private_addresses": True}).start()
    for clip, form in HEARD:
        sound = samples.recorded(samples.samples_of(shared_data(f"speech/{clip}.wav")), form)
        # 0xchat calls its AAC an MP3.
        message = (
            oxchat(server, sound, "audio/mp3")
            if form == "m4a"
            else amethyst(server, sound, "audio/ogg")
        )
        said_at = time.time()
        reply = (await phone.ask(**message, timeout=300)).text
        assert reply.startswith("✅") and "🎤" in reply, (clip, form, reply)
        rings = datetime.fromisoformat(re.search(r"\d{4}-\d\d-\d\d \d\d:\d\d", reply)[0]).replace(
            tzinfo=UTC
        )
        assert rings.timestamp() == pytest.approx(said_at + 60 * MINUTES[clip], abs=75), (
            clip,
            form,
            reply,
        )
    assert kept(live) == [] and await live.call("memory.list") == []
    assert sum("downloading the speech model" in each.text for each in phone.notices) == 1
    assert (cache / "bro/speech/openai--whisper-base/model.bin").is_file()


async def test_a_reaction_answers_an_agent(live, phone):
    asked = asyncio.create_task(live.bro("ask", "Deploy?", "--timeout", "60"))
    question = await phone.notice("Deploy?")
    await phone.ask("👍🏽", "nip17", kind=7, reply_to=question.id)
    assert (await asked).out == "yes\n"

    asked = asyncio.create_task(live.bro("ask", "Reboot?", "--confirm", "--timeout", "60"))
    question = await phone.notice("Reboot?")
    reply = await phone.ask("👎", "nip17", kind=7, reply_to=question.id)
    assert (reply.text.splitlines()[0], (await asked).code) == ("✅ Passed on as a no.", 1)
