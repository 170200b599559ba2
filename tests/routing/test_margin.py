"""The router with the real embedding model."""

import pytest

from benchmarks import routing as benchmark
from bro.features.registry import Registry
from bro.language.margin import NO_COMMAND, Intent, decide
from bro.testing import installed
from bro.text import words
from tests.support.shared import shared_data


@pytest.fixture
async def bro(local_with, builtin_model):
    return await local_with(embedding=builtin_model)


async def notes(local):
    return [note["text"] for note in await local.call("memory.list")]


@pytest.mark.parametrize(
    ("best", "second", "intent"),
    [
        (3, 0, Intent("a", 2, True)),
        (3, 2.75, Intent("a", 2)),
        (1.5, 0, Intent("a", 0.5)),
        (0.5, 0, Intent(None, -0.5)),
    ],
)
def test_a_command_must_beat_both_no_command_and_the_next_one(best, second, intent):
    assert (
        decide({NO_COMMAND: 1, "a": best, "b": second}, {"intent": 1, "lead": 0.5, "close_call": 0})
        == intent
    )


async def test_a_sure_sentence_runs_and_a_destructive_one_still_waits(bro):
    await bro.say("#rec milk")
    assert "milk" in await bro.say("could I have a look at my saved notes?")
    assert "2027-01-09 18:00: the concert" in await bro.say(
        "I could use a reminder for the concert tomorrow at 6pm"
    )
    assert "the concert" in await bro.say("quels rappels sont prévus pour moi ?")

    assert "This will erase the 1 note" in await bro.say("please get rid of all the notes I saved")
    assert await notes(bro) == ["milk"]
    await bro.say("#yes")
    assert await notes(bro) == []


async def test_a_close_call_is_asked_about(local_with, builtin_model, monkeypatch):
    monkeypatch.setenv("BRO_EMBEDDING__THRESHOLDS", '{"intent": 99}')
    bro = await local_with(embedding=builtin_model)
    await bro.dm("#rec milk")
    sentence = "could I have a look at my saved notes?"
    assert "Did you mean #mem" in (await bro.dm(sentence)).text
    [route] = await bro.call("route", texts=[sentence])
    assert (route["command"], route["via"]) == (None, "close_call")
    assert "milk" in (await bro.dm("#yes")).text


async def test_negations_and_questions_change_nothing(local_with, builtin_model):
    bro = await local_with(embedding=builtin_model, memory={"keep_jottings": False})
    await bro.say("#rec milk")
    await bro.say("#remind 18:00 bins")
    for sentence in [
        *("do not wipe my notes", "n'efface pas mes notes", "no quiero que borres mis notas"),
        *(
            "did you erase my notes?",
            "what does #reset do?",
            "est-ce que tu vas supprimer mes souvenirs ?",
        ),
        *(
            "don't set a reminder for tomorrow at 9",
            "ne me mets pas de rappel demain à 9h",
            "should I cancel reminder 1?",
        ),
        *(
            "stop the reminder to call Ana at 5pm",
            "notify me if the vet calls",
        ),
    ]:
        reply = await bro.say(sentence)
        assert (
            not reply.startswith("✅") and "erase the" not in reply and "When should" not in reply
        ), sentence
        await bro.say("#yes")
    assert await notes(bro) == ["milk"]
    assert [each["text"] for each in await bro.call("reminders.list")] == ["bins"]


def test_no_benchmark_sentence_is_an_example():
    examples = {tuple(words(text)) for texts in installed().examples().values() for text in texts}
    sentences = benchmark.model_labelled("fr") + benchmark.model_labelled("es")
    assert [text for text, _ in sentences if tuple(words(text)) in examples] == []
    # Counted and not shown, so that nobody tunes against what is held out.
    assert (
        sum(
            tuple(words(text)) in examples
            for text, _ in benchmark.clinc(shared_data(benchmark.CLINC))
        )
        == 0
    )


@pytest.mark.parametrize("lang", ["fr", "es", "en"])
async def test_nine_in_ten_go_right_with_one_false_trigger_in_a_hundred_at_most(bro, lang):
    if lang == "en":  # every command, and one other sentence in three: the benchmark reads them all
        everything = benchmark.clinc(shared_data(benchmark.CLINC))
        sentences = [each for place, each in enumerate(everything) if each[1] or place % 3 == 0]
    else:
        sentences = benchmark.model_labelled(lang)
    score = benchmark.score(sentences, await benchmark.read(bro, sentences))
    assert score.share_right >= 0.9 and score.share_false <= 0.01, str(score)


async def test_ollama_can_embed_instead(local_with, ollama, monkeypatch, tmp_path):
    few = {
        name: texts[:6]
        for name, texts in installed().examples().items()
        if name in (NO_COMMAND, "mem", "reminders")
    }
    monkeypatch.setattr(Registry, "examples", lambda _: few)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    bro = await local_with(
        embedding={"backend": "ollama", "model": "bro-test-embed"}, ollama=ollama
    )
    routes = await bro.call(
        "route", texts=["show me the notes that I saved", "good evening, dear friend"]
    )
    assert [(route["command"], route["via"]) for route in routes] == [
        ("mem", "margin"),
        (None, "none"),
    ]
    await bro.say("#rec the gate code is 4512")
    assert "4512" in await bro.say("#mem code du portail")


async def test_a_model_that_ollama_lacks_is_named_and_tags_still_work(
    local_with, ollama, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    bro = await local_with(
        embedding={"backend": "ollama", "model": "nomic-embed-text:latest"}, ollama=ollama
    )
    await bro.say("#rec milk")
    reply = await bro.say("#mem milk")
    assert "1. milk" in reply and "nomic-embed-text" in reply


@pytest.mark.parametrize(
    ("model", "override", "recall"),
    [
        ("bro-test-embed", "{}", 0.40),
        ("nomic-embed-text:latest", "{}", 0.72),
        ("", '{"recall": 0.5}', 0.5),
    ],
)
async def test_thresholds_are_kept_per_model(local_with, monkeypatch, model, override, recall):
    monkeypatch.setenv("BRO_EMBEDDING__THRESHOLDS", override)
    bro = await local_with(embedding={"backend": "ollama", "model": model})
    assert bro.context("memory").embed.threshold("recall") == recall
