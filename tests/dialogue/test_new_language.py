"""A copy of BRO is given a little German, as data files alone."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]

GERMAN = {
    "daemon/bro/languages.toml": """
        [de]
        english_name = "German"
        names = ["Deutsch", "German"]
        decimal_mark = ","
        ocr = "deu"
    """,
    "daemon/bro/language/locales/de/words.toml": """
        empty = ["der die das den an um mich"]
        yes = ["ja"]
        negations = ["niemals"]
        [expressions]
        courtesy = ["bitte"]
    """,
    "daemon/bro/language/locales/de/dates.toml": """
        day_first = true
        plural_endings = ["en"]
        [words]
        at = "um"
        oclock = "uhr"
        [days_ahead]
        1 = "morgen"
    """,
    "handlers/bro_handlers/memory/sentences/de.toml": """
        [commands.rec]
        aliases = ["merke"]
        [replies]
        saved = "✅ Als Notiz {number} gespeichert."
    """,
    "handlers/bro_handlers/memory/sentences/de.txt": "[rec]\nschreib auf {text|Tür klemmt}\n",
    "handlers/bro_handlers/reminders/sentences/de.toml": """
        [commands.remind]
        patterns = ["erinnere mich {text}"]
        [phrasing]
        cues = ["erinnere mich"]
        links = ["an"]
    """,
}

CHAT = """
import asyncio, json, sys
from pathlib import Path
from bro.api import mood
from bro.testing import run_local

async def main():
    async with run_local(Path(sys.argv[1]), owner={"lang": "de"}) as local:
        said = ["#merke Milch", "bitte erinnere mich morgen um 18 Uhr an Oma", "#reset", "ja"]
        replies = [await local.say(text) for text in said]
        examples = local.owner.context().registry.tagged_examples()
        taught = [each.text for each in examples if each.lang == "de"]
        print(json.dumps([replies, await local.call("export"), taught, mood.is_negated("niemals")]))

asyncio.run(main())
"""


def test_a_new_language_needs_no_code(tmp_path):
    for folder in ("daemon", "handlers", "config"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, text in GERMAN.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("a", encoding="utf-8") as file:
            file.write(text)
    env = os.environ | {"PYTHONPATH": f"{tmp_path / 'daemon'}:{tmp_path / 'handlers'}"}
    command = [sys.executable, "-c", CHAT, tmp_path / "home"]
    finished = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr

    replies, state, taught, is_negated = json.loads(finished.stdout)
    assert replies[0] == "✅ Als Notiz 1 gespeichert."
    assert [(each["text"], each["rings"]) for each in state["reminders"]] == [
        ("Oma", ["2027-01-09 18:00"])
    ]
    assert state["notes"] == [] and taught == ["schreib auf Tür klemmt"] and is_negated
