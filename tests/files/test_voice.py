"""What is done with a recording. Where only that matters, a stand-in gives the transcript."""

import time
from email.utils import formatdate

import pytest

from bro_handlers.files import speech
from bro_handlers.files.worker.protocol import Heard, Listen, Trouble
from tests.files.support import amethyst, damus, kept, oxchat

SOUND = b"OggS" + bytes(100)
ORDER = "remind me in 5 minutes to pay"


@pytest.fixture
def hears(monkeypatch):
    def script(text, seconds=3):
        async def transcribe(ctx, file):
            return Heard(text, seconds)

        monkeypatch.setattr(speech, "transcribe", transcribe)

    return script


async def test_a_spoken_jotting_is_kept_with_its_transcript_shown_and_erasing_still_asks(
    bro, server, hears
):
    hears("The spare key is under the blue pot.")
    reply = (await bro.dm(**oxchat(server, SOUND, "audio/mp3"))).text
    assert reply == "✅ Saved as note 1.\n\n🎤 “The spare key is under the blue pot.”"
    hears("Delete note 1.")
    assert (await bro.dm(**oxchat(server, SOUND, "audio/mp3"))).text.startswith("🤔")
    await bro.say("#remind tomorrow 9am call the vet")
    hears("Cancel the vet reminder.")
    assert (await bro.dm(**oxchat(server, SOUND, "audio/mp3"))).text.startswith("🤔")
    assert "call the vet" in await bro.say("#reminders")
    assert len(await bro.call("memory.list")) == 1 and kept(bro.home) == []


async def test_a_forwarded_or_long_recording_is_only_kept_and_can_be_searched(bro, server, hears):
    hears(ORDER)
    replies = [
        await bro.dm(**damus(server, SOUND, "memo.ogg")),
        await bro.dm(**amethyst(server, SOUND, "audio/ogg", "from Ana")),
    ]
    hears(ORDER, seconds=200)
    replies.append(await bro.dm(**oxchat(server, SOUND, "audio/ogg")))
    hears(ORDER)
    server.headers["last-modified"] = formatdate(time.time() - 3600, usegmt=True)
    replies.append(await bro.dm(**oxchat(server, SOUND, "audio/ogg")))

    assert all(
        reply.text.startswith("✅ Kept as note") and ORDER in reply.text for reply in replies
    )
    assert bro.db.value("SELECT count(*) FROM reminders") == 0
    assert (await bro.say("#mem pay")).count(ORDER) == 4


async def test_noise_does_nothing(bro, server, samples):
    reply = await bro.dm(**oxchat(server, samples.recorded(samples.noise(), "m4a"), "audio/mp3"))
    assert "no words" in reply.text
    assert kept(bro.home) == [] and await bro.call("memory.list") == []


def test_silence_gives_no_words_and_half_a_recording_is_no_order(tmp_path, samples):
    from bro_handlers.files.worker.speech import listen

    def heard(data):
        (tmp_path / "sound").write_bytes(data)
        return listen(Listen(str(tmp_path / "sound"), None, "en", 600, 1))

    assert heard(samples.recorded(samples.noise(level=0), "opus")).text == ""
    for form in samples.CODECS:
        whole = samples.recorded(samples.noise(), form)
        with pytest.raises(Trouble, match="damaged"):
            heard(whole[: len(whole) // 2])


async def test_a_failed_download_names_its_cause_and_progress_shows_in_the_status(
    bro, server, samples, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with pytest.raises(Trouble) as failure:
        await speech.download("openai/whisper-base")
    assert failure.value.key == "no_download" and "stopped" not in failure.value.values["reason"]

    monkeypatch.setitem(speech.downloads, "openai/whisper-base", 42)
    assert "downloading, 42%" in await bro.say("#status")


async def test_each_spoken_timer_is_a_new_one_and_a_remark_about_one_is_none(bro, server, hears):
    for number, (text, rings) in enumerate(
        [
            ("Start the timer for two minutes.", "10:02"),
            ("Activa el temporizador de cuatro horas.", "14:00"),
            ("Minuterie 25 minutes.", "10:25"),
        ],
        1,
    ):
        hears(text)
        reply = (await bro.dm(**oxchat(server, SOUND, "audio/mp3"))).text
        assert reply.startswith(f"✅ Reminder {number}, Friday 2027-01-08 {rings}: Timer\n")
    assert "note 1" in await bro.say("minuterie de la cage d'escalier en panne depuis les travaux")
