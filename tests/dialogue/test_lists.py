import pytest

from tests.dialogue.support import notes, say_all, waiting


async def test_the_tags(local):
    await say_all(local, "#list Trip add salt and pepper, map, 1,5 l water", "#list trip done map")
    assert await waiting(local) == {"Trip": ["salt and pepper", "1,5 l water"]}
    await say_all(local, "#liste trip retire water", "#list trip untick map")
    assert await local.say("#list trip") == "📋 List Trip:\n• salt and pepper\n• map"
    assert "You have: Trip" in await local.say("#list garden")
    assert "not on that list" in await local.say("#list trip done compass")
    await local.say("#list trip clear")
    assert await waiting(local) == {}


@pytest.mark.parametrize(
    ("sentences", "left"),
    [
        (["add figs and oat cakes to the shopping list"], ["rice", "tea", "figs", "oat cakes"]),
        (["ajoute du thon aux courses", "et des oeufs"], ["rice", "tea", "thon", "oeufs"]),
        (["tick off the rice"], ["tea"]),
        (["take tea off the shopping list"], ["rice"]),
        (["got everything except the tea"], ["tea"]),
        (["replace the rice with quinoa"], ["quinoa", "tea"]),
        (["add rice to the shopping list"], ["rice", "tea"]),
        (["don't add sweets to the shopping list"], ["rice", "tea"]),
    ],
)
async def test_by_sentence(local_with, sentences, left):
    lang = "fr" if "ajoute" in sentences[0] else "en"
    local = await local_with(owner={"lang": lang})
    await say_all(
        local, f"#list {'courses' if lang == 'fr' else 'shopping'} add rice, tea", *sentences
    )
    assert list((await waiting(local)).values()) == [left] and await notes(local) == []


async def test_clearing_by_sentence_asks_first(local):
    assert "2 items" in await say_all(local, "#list diy add nails, glue", "clear the diy list")
    assert await waiting(local) == {"diy": ["nails", "glue"]}
    await local.say("yes")
    assert await waiting(local) == {}


async def test_every_change_can_be_undone_in_turn(local):
    changes = ["add a, b", "done a", "replace b with c", "drop c", "clear"]
    states = []
    for change in changes:
        states.append(await waiting(local))
        await local.say(f"#list kit {change}")
    for state in reversed(states):
        await local.say("undo")
        assert await waiting(local) == state
    assert "nothing to undo" in await local.say("#undo")


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", ["#list diy move rope to boat"]),
        ("en", ["move the rope to the boat list"]),
        ("en", ["add rope to the diy list", "oops put it on the boat list instead"]),
        ("en", ["move the rope to the boat list but leave the glue"]),
        ("en", ["put the rope on the boat list instead, not the glue"]),
        ("fr", ["déplace rope dans la liste boat"]),
        ("es", ["mueve rope de diy a boat"]),
    ],
)
async def test_moving_an_item_and_taking_that_back(local_with, lang, sentences):
    local = await local_with(owner={"lang": lang})
    await say_all(local, "#list diy add glue, rope", "#list boat add map", *sentences)
    assert await waiting(local) == {"diy": ["glue"], "boat": ["rope", "map"]}
    await local.say("#undo")
    assert await waiting(local) == {"diy": ["glue", "rope"], "boat": ["map"]}


async def test_a_move_doubles_nothing_and_needs_its_target(local):
    await say_all(local, "#list diy add rope", "#list boat add Rope", "#list boat done rope")
    assert "no list named" in await local.say("#list diy move rope to shed")
    await local.say("#list diy move rope to boat")
    assert await waiting(local) == {"diy": [], "boat": ["Rope"]}
    await local.say("#undo")
    assert await waiting(local) == {"diy": ["rope"], "boat": []}


@pytest.mark.parametrize(
    ("sentence", "diy", "boat"),
    [
        ("add rope to the boat list too", ["glue", "rope"], ["map", "rope"]),
        ("cross out glue and rope on my diy list", [], ["map"]),
        ("boat list needs flares n my headlamp", ["glue", "rope"], ["map", "flares", "headlamp"]),
        ("add flares to the boat list and thanks", ["glue", "rope"], ["map", "flares"]),
    ],
)
async def test_sentences_that_look_like_one_another(local, sentence, diy, boat):
    await say_all(local, "#list diy add glue, rope", "#list boat add map", sentence)
    assert await waiting(local) == {"diy": diy, "boat": boat}


async def test_a_move_that_is_no_lists_can_answer_a_question(local):
    await say_all(local, "#list todo add", "move the car to the garage")
    assert await waiting(local) == {"todo": ["move the car to the garage"]}


@pytest.mark.parametrize(
    "sentence",
    [
        "#list work add move sofa to garage",
        "add buy milk for the night shift to the work list",
        "add milk jugs to the work list, not the shopping list",
        "add tick spray to the shopping list",
        "move Sam to work",
        "move the milk to after work",
    ],
)
async def test_what_only_has_the_words_of_a_move_or_a_tick_is_neither(local, sentence):
    await say_all(local, "#list work add pens", "#list shopping add spray, milk")
    assert "no list named" not in await local.say(sentence)
    assert (await waiting(local))["shopping"][:2] == ["spray", "milk"]


async def test_a_move_takes_the_longest_name(local):
    await say_all(local, "#list party add cups", "#list shopping add milk, almond milk", "#help")
    await local.say("move the almond milk to the party list")
    assert await waiting(local) == {"party": ["cups", "almond milk"], "shopping": ["milk"]}
