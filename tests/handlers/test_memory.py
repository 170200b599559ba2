import pytest


async def texts(local):
    return [note["text"] for note in await local.call("memory.list")]


@pytest.mark.parametrize(
    ("message", "slot", "text"),
    [
        ("#rec the gate code is 4512", 0, "the gate code is 4512"),
        ("  #REC\u00a0#12  Élan  vital ", 12, "Élan  vital"),
        ("#rec: two\nlines", 0, "two\nlines"),
        ("#anota 3 huevos", 0, "3 huevos"),
        ("#rec '); DROP TABLE notes; -- {count} %s", 0, "'); DROP TABLE notes; -- {count} %s"),
        ("Please remember that Zoé hates leeks.", 0, "Zoé hates leeks"),
        ("retiens qu’il faut purger le radiateur", 0, "il faut purger le radiateur"),
        ("Apunta que la llave está en la maceta", 0, "la llave está en la maceta"),
    ],
)
async def test_a_note_is_kept_as_it_was_typed(local, message, slot, text):
    assert (await local.say(message)).startswith("✅")
    [note] = await local.call("memory.list")
    assert (note["slot"], note["text"]) == (slot, text)
    assert text in await local.say("#mem")


@pytest.mark.parametrize(
    ("message", "hint"),
    [("#rec", "#rec [#SLOT] TEXT"), ("#rec #3", "#rec"), ("#rec #13 x", "0 to 12")],
)
async def test_a_bad_note_is_refused_with_the_fix(local, message, hint):
    reply = await local.say(message)
    assert reply.startswith("🤔") and hint in reply
    assert await texts(local) == []


async def test_words_are_found_without_a_model_and_slots_are_apart(local):
    await local.say("#rec Les Tomates sont au garage")
    await local.say("#rec #2 tomate cerise")
    assert (await local.say("#mem tomate")).splitlines()[1:] == [
        "2. [#2] tomate cerise",
        "1. Les Tomates sont au garage",
    ]
    assert "garage" not in await local.say("#mem #2 tomate")
    assert "No note" in await local.say("#mem mate")


async def test_notes_are_found_by_meaning_across_languages(local_with, builtin_model):
    local = await local_with(embedding=builtin_model)
    for note in ("the gate code is 4512", "#1 my doctor is on holiday in August", "buy oat milk"):
        await local.say(f"#rec {note}")
    assert local.db.value("SELECT count(*) FROM vectors") == 0  # no reply waited for indexing

    await local.advance(5)
    assert local.db.value("SELECT count(*) FROM vectors") == 3
    assert (await local.say("#mem code du portail")).splitlines()[1:] == [
        "1. the gate code is 4512"
    ]
    assert "doctor" in await local.say("#mem #1 vacaciones del médico")

    vector = local.db.value("SELECT vector FROM vectors WHERE id = 1")
    await local.say("#unrec 1")
    assert "4512" not in await local.say("#mem code du portail")
    assert not any(vector[:64] in file.read_bytes() for file in local.home.folder.rglob("bro.db*"))


async def test_a_note_found_by_meaning_alone_is_a_guess_and_no_match(local_with, builtin_model):
    local = await local_with(embedding=builtin_model)
    for note in ("facture 2024", "Marc", "ticket de caisse", "buy oat milk", "acheter du lait"):
        await local.say(f"#rec {note}")
    await local.advance(5)
    guess = "📋 No note has those words. My best guess, by meaning:"

    assert (await local.say("#mem facture 2025")).splitlines() == [guess, "1. facture 2024"]
    assert (await local.say("#mem garantie")).splitlines() == [guess, "3. ticket de caisse"]
    assert await local.say("#mem ticket") == "📋 In your notes:\n3. ticket de caisse"
    assert (await local.say("#mem milk")).splitlines()[1:] == [
        "4. buy oat milk",
        "(Close in meaning, without those words: 5. #open N shows a note.)",
    ]


@pytest.mark.parametrize(
    "erasure",
    [["#unrec 1"], ["#reset", "#yes"], ["#reset #all", "#oui"], ["delete note 1", "#yes"]],
)
async def test_erasure_leaves_nothing_on_disk(local, erasure):
    await local.say("#rec xylophone " + "long enough to overflow a page " * 300)
    await local.say("#mem")
    await local.say("where did I put the xylophone")
    assert local.home.on_disk("xylophone")

    replies = [await local.say(message) for message in erasure]

    assert "Relays and backups" in replies[-1]
    assert local.home.on_disk("xylophone") == []


async def test_reset_names_what_it_will_erase_and_erases_only_that(local):
    await local.dm("#rec old")
    await local.dm("#rec #1 elsewhere")
    prompt = await local.dm("#reset")
    await local.dm("#rec newer than the prompt")
    assert "1 note in slot 0" in prompt.text and "old" in prompt.text

    await local.dm("#yes")
    assert await texts(local) == ["elsewhere", "newer than the prompt"]
    assert "Nothing is waiting" in (await local.dm("#yes")).text


async def test_unrec_takes_a_number_a_reply_or_the_only_note(local):
    first = await local.dm("#rec one")
    for text in ("#rec two", "#rec three"):
        await local.dm(text)
    assert "Which note: 1, 2, 3" in (await local.dm("#unrec")).text
    assert "no note 9" in (await local.dm("#unrec 9")).text

    await local.dm("#unrec", reply_to=first.event.id)
    await local.dm("#unrec 3")
    assert await texts(local) == ["two"]
    await local.dm("#unrec")
    assert await texts(local) == []
