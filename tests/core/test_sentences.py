"""What must hold of every feature's language files."""

import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bro.language.sentence import Intent
from bro.testing import installed
from bro.text import Folded, fold

FEATURES = pytest.mark.parametrize(
    "feature", installed().features, ids=lambda feature: feature.name
)


def placeholders(template):
    forms = template.values() if isinstance(template, dict) else [template]
    return {name for form in forms for _, name, _, _ in string.Formatter().parse(form) if name} - {
        "count"
    }


@FEATURES
@pytest.mark.parametrize("lang", ["fr", "es"])
def test_every_reply_and_help_line_is_translated(feature, lang):
    english, other = (feature.catalog.files[each].get("replies", {}) for each in ("en", lang))
    assert other.keys() == english.keys()
    assert [key for key in english if placeholders(other[key]) != placeholders(english[key])] == []
    for command in feature.commands:
        assert {"usage", "help"} <= feature.catalog.files[lang]["commands"][command.name].keys()


def test_no_alias_belongs_to_two_tags():
    owners = {}
    for command in installed().commands.values():
        for alias in [
            command.tag,
            *command.feature.catalog.everywhere("commands", command.name, "aliases"),
        ]:
            owners.setdefault(fold(alias), set()).add(command.tag)
    assert {alias: tags for alias, tags in owners.items() if len(tags) > 1} == {}


@pytest.mark.parametrize("lang", ["en", "fr", "es"])
def test_every_usage_starts_with_a_tag_of_its_own_command(lang):
    for command in installed().commands.values():
        assert command in installed().tags[re.match(r"#([\w-]+)", fold(command.usage(lang)))[1]]


async def test_no_sentence_that_asks_for_nothing_is_read_as_a_command_without_a_model(local):
    readings = await local.call("route", texts=installed().examples()[""])
    assert [reading["text"] for reading in readings if reading["command"]] == []


@pytest.mark.parametrize("lang", ["en", "fr", "es"])
async def test_help_fits_a_phone_screen_and_explains_every_tag(local, lang):
    await local.say(f"#lang {lang}")
    overview = await local.say("#help")
    assert len(overview) < 750 and "#rec" in overview
    for command in installed().commands.values():
        assert command.usage(lang) in await local.say(f"#help {command.tag}")


def test_folding_keeps_the_way_back_to_the_original():
    folded = Folded("  L’Œuf\u00a0 e\u0301tait ﬁn ")
    assert folded.text == "l'oeuf etait fin"
    assert [folded.source(2, 6), folded.source(7, 16)] == ["Œuf", "e\u0301tait ﬁn"]


@given(st.text(" \t\n\x1c#Aa1`"))
def test_ascii_is_folded_and_traced_as_any_other_text(text):
    plain, accented = Folded(f"{text}e"), Folded(f"{text}é")
    places = range(len(plain.text) + 1)
    assert plain.text == accented.text == fold(f"{text}e")
    assert list(map(plain.position, places)) == list(map(accented.position, places))


def test_each_intent_that_the_dialogue_knows_has_examples():
    assert set(Intent) - installed().examples().keys() == set()
