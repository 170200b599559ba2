"""An outside feature's example sentences are learnt by the real model, beside the shipped ones."""

import importlib

from bro.models.files import find_model
from bro.models.intents import supplement
from bro.settings import BUILTIN_MODEL

FEATURE = """
from bro.api import Context, Feature

feature = Feature("tides", "tide_tables")


@feature.command("tide", "{port}")
def tide(ctx: Context, port: str) -> str:
    return f"High water at {port}: noon"
"""
WORDINGS = [
    *("when is high tide at %s", "tide times for %s please", "is the tide in at %s"),
    *("what's the tide doing in %s", "%s tides", "next low water at %s"),
    *("give me the tide table of %s", "how high will the tide be at %s"),
]
PORTS = ["Brest", "Dover", "Cadiz", "Whitby"]


async def test_a_new_wording_reaches_it_and_the_built_in_ones_still_work(
    local_with, builtin_model, tmp_path, monkeypatch
):
    sentences = tmp_path / "tide_tables" / "sentences"
    sentences.mkdir(parents=True)
    (sentences.parent / "__init__.py").write_text(FEATURE)
    (sentences / "en.toml").write_text('[commands.tide]\nusage = "#tide PORT"\nhelp = "tides"\n')
    lines = [wording % f"{{port|{port}}}" for wording in WORDINGS for port in PORTS]
    (sentences / "en.txt").write_text("\n".join(["[tide]", *lines]))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("HF_HUB_CACHE", str(find_model(BUILTIN_MODEL).parents[2]))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(supplement, "_SAMPLED", 200)
    feature = importlib.import_module("tide_tables").feature

    local = await local_with(features=[feature], embedding=builtin_model)
    await local.owner.services.embedder.ready(through_download=True)
    assert "High water at Falmouth" in await local.say("what time is the tide at Falmouth")
    assert "Saved as note" in await local.say("the dinghy's mooring is number 12")
    assert "Reminder 1" in await local.say("give me a nudge tomorrow at 9am to bail it out")
