import asyncio

import pytest

from bro_handlers.conversation.chat import Question
from tests.conversation.scripted_ollama import CUT_SHORT, HANG, HANG_UP, ScriptedOllama

NOBODY = {"url": "http://127.0.0.1:9"}
SMALL_DREAM = {"dream_at": 5, "dream_keeps": 2}
TALK = [
    "my cousin keeps alpacas",
    "Lisbon was lovely",
    "jazz bores him",
    "the roof leaks",
    "soup tonight",
    "good night",
]


def entries(local):
    return local.db.column("SELECT text FROM turns ORDER BY is_summary DESC, id")


async def test_a_real_model_answers_from_a_recalled_note(local_with, ollama):
    local = await local_with(ollama=ollama)
    await local.say("#rec The gate code is 4512.")
    reply = await local.say("What is the gate code?")
    assert reply.startswith("💬") and "4512" in reply and "(From note 1.)" in reply


@pytest.mark.parametrize("settings", [{}, NOBODY])
async def test_with_no_model_a_question_gets_its_note_or_the_pointer(local_with, settings):
    local = await local_with(ollama=settings, memory={"keep_jottings": False})
    await local.say("#rec the passport is in the blue box")
    await local.say("#rec #3 le code du portail est 4512")

    replies = [
        await local.say(text)
        for text in ("where did I put my passport?", "quel est le code du portail ? #3")
    ]
    assert replies[0].startswith("📋 Note 1: the passport is in") and "4512" in replies[1]
    for text in ("where is my passport? #3", "who won the cup?"):
        replies.append(await local.say(text))
        assert "Nothing in your notes" in replies[-1] or "did not understand" in replies[-1]
        assert "blue box" not in replies[-1]
    replies.append(await local.say("the passport is in the blue box"))
    assert "did not understand" in replies[-1]
    assert all(("nothing answers at" in reply) == bool(settings) for reply in replies)


@pytest.mark.parametrize(
    ("text", "bare", "slot"),
    [
        ("what is the code #3", "what is the code", 3),
        ("what is the code #3 ?", "what is the code ?", 3),
        ("#12: the code", "the code", 12),
        ("what is issue #42?", "what is issue #42?", None),
        ("is bus #3 late?", "is bus #3 late?", None),
    ],
)
def test_a_slot_stands_first_or_last(text, bare, slot):
    assert Question.read(text) == Question(bare, slot)


async def test_hashtags_are_answered_while_the_model_hangs_and_the_owner_is_told_when_it_stops(
    home, phone, started
):
    model = await started(ScriptedOllama(HANG))
    daemon = await home.set_up(phone, ollama=model.settings).start()

    slow = asyncio.create_task(daemon.call("say", text="why is the sea salty?"))
    await model.asked.wait()
    assert "Saved" in (await daemon.call("say", text="#rec quick"))["reply"]
    assert not slow.done()

    await model.stop()
    assert "Ollama is not available" in (await slow)["reply"]


async def test_a_hanging_model_is_waited_for_once(scripted):
    local, model = await scripted(HANG, ollama={"timeout_seconds": 0.3})
    assert "no answer in 0.3 s" in await local.say("jot down the meter reading 8812")
    assert len(model.requests) <= 1  # the interpreter's; the chat did not try again


async def test_a_model_that_dies_mid_call_is_reported_and_the_question_can_be_asked_again(scripted):
    local, _ = await scripted(HANG_UP, "Blue.")
    assert "hung up" in await local.say("what colour is the sky?")
    assert await local.say("what colour is the sky?") == "💬 Blue."
    assert "You asked that" in await local.say("what colour is the sky?")


async def test_the_queue_is_bounded_and_a_slow_call_is_acknowledged(scripted):
    local, model = await scripted("Yes.", ollama={"queue": 1}, limits={"progress_seconds": 0.01})
    model.may_answer.clear()
    first = asyncio.create_task(local.dm("is it far?"))
    await model.asked.wait()
    assert "Too many questions" in await local.say("is it big?")
    await local.owner.commits.until(lambda: local.notices, 60)
    model.may_answer.set()
    assert (await first).text == "💬 Yes." and local.notices == ["💬 Working on it…"]

    await local.advance(86400)
    assert len(model.requests) == 1  # none while idle


async def test_old_turns_are_recalled_in_the_owners_words_only(scripted):
    local, model = await scripted("Alpacas were invented in 1950.", "Indeed.")
    for text in TALK:
        await local.say(text)
    await local.say("who has alpacas?")
    prompt = model.last_prompt
    assert "I said: my cousin keeps alpacas" in prompt and "good night" in prompt
    assert "1950" not in prompt and "Lisbon" not in prompt


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ("Sure! I've set a reminder for you. Sleep well.", "Sure! Sleep well."),
        ("✅ Use #teleport to go there. Or try #mem.", "Or try #mem."),
        ("C'est noté. Je te le rappellerai demain.", ""),
        ("He guardado tu nota.", ""),
    ],
)
async def test_made_up_commands_and_deeds_are_cut(scripted, answer, kept):
    local, _ = await scripted(answer)
    reply = await local.say("big day ahead")
    assert reply.removeprefix("💬 ").partition("I have changed nothing")[0].strip() == kept
    assert local.db.column("SELECT answer FROM turns") == [kept]


@pytest.mark.parametrize(
    "answer",
    [
        "#reset #all",
        "Use C# or #ff0000.\n```c\n#include <a.h>\n```\nSee a.org/#top.",
        "Use #include <stdio.h> at the top. Then type #define SIZE 4.",
    ],
)
async def test_an_answer_is_only_text(scripted, answer):
    local, _ = await scripted(answer)
    assert await local.say("big day ahead") == f"💬 {answer}"


async def test_the_dream_compresses_the_owners_oldest_turns_and_no_note(scripted):
    local, model = await scripted(
        *["A made-up fact."] * 5, "Has a cousin with llamas.", "Fine.", conversation=SMALL_DREAM
    )
    await local.say("#rec my cousin is called Ada")
    for text in TALK[:5]:
        await local.say(text)
    await local.idle()

    assert entries(local) == ["Has a cousin with llamas.", *TALK[3:5]]
    assert model.requests[-1]["messages"][1]["content"] == "\n".join(TALK[:3])
    assert len(await local.call("memory.list")) == 1
    await local.say("anything else?")
    assert "llamas" in model.last_prompt


@pytest.mark.parametrize("summary", ["", HANG_UP])
async def test_with_no_summary_nothing_changes(scripted, summary):
    local, model = await scripted(*["Fine."] * 5, summary, conversation=SMALL_DREAM)
    for text in TALK[:5]:
        await local.say(text)
    await local.advance(86400)
    await local.idle()
    assert entries(local) == TALK[:5] and len(model.requests) == 6 and local.notices == []


async def test_a_summary_that_is_cut_short_replaces_no_turn(scripted):
    local, model = await scripted(*["Fine."] * 5, CUT_SHORT, conversation=SMALL_DREAM)
    for text in TALK[:5]:
        await local.say(text)
    await local.idle()
    assert entries(local) == TALK[:5] and len(model.requests) > 5


async def test_forget_erases_turns_summaries_and_vectors_and_keeps_notes(scripted, builtin_model):
    local, _ = await scripted("Splendid zebras.", conversation=SMALL_DREAM, embedding=builtin_model)
    await local.call("route", texts=["waits for the embedder"])
    await local.say("#rec keep me")
    for text in TALK[:5]:
        await local.say(text)
    await local.idle()
    await local.advance(5)
    assert local.db.value("SELECT count(*) FROM vectors WHERE collection = 'turns'")

    assert "3 entries" in await local.say("#oublie")
    assert local.home.on_disk("zebras")
    assert "Relays and backups" in await local.say("#yes")

    assert [local.home.on_disk(word) for word in ("zebras", "alpacas", "roof")] == [[], [], []]
    assert local.db.column("SELECT collection FROM vectors") == ["notes"]


async def test_an_erased_note_leaves_the_turns_and_the_summaries(scripted):
    answers = [
        "Fine.",
        "Fine.",
        "Fine.",
        "It is forty-five twelve.",
        "Fine.",
        "Their gate is green.",
    ]
    local, _ = await scripted(*answers, conversation=SMALL_DREAM)
    await local.say("#rec gate code 4512")
    for text in [*TALK[:3], "what is the gate code?", "soup tonight"]:
        await local.say(text)
    await local.idle()
    assert entries(local)[0] == answers[-1]

    await local.say("#unrec 1")
    assert entries(local) == ["soup tonight"]
    assert [
        local.home.on_disk(text) for text in ("4512", "forty-five", "gate code", "gate is")
    ] == [[]] * 4


async def test_a_note_erased_while_the_model_thinks_does_not_come_back(scripted):
    local, model = await scripted("It is 4512.")
    await local.say("#rec gate code 4512")
    model.may_answer.clear()
    reply = asyncio.create_task(local.say("what is the gate code?"))
    await model.asked.wait()
    await local.say("#unrec 1")
    model.may_answer.set()
    assert "dropped my answer" in await reply
    assert local.home.on_disk("4512") == []


async def test_cancelling_a_reminder_erases_only_the_turns_and_answers_that_quote_it(scripted):
    local, _ = await scripted("Fine.", "You could feed the alpacas.", "They hum.")
    await local.say("#remind tomorrow 9am feed the alpacas")
    for text in (
        "my cousin loves to feed the alpacas",
        "big day ahead",
        "alpacas are woolly",
    ):
        await local.say(text)

    await local.say("#cancel 1")
    kept = [tuple(row) for row in local.db.rows("SELECT text, answer FROM turns ORDER BY id")]
    assert kept == [("big day ahead", None), ("alpacas are woolly", "They hum.")]
