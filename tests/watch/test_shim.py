"""The stand-alone module, as a station uses it: under the system's Python, beside its own `bro`."""

import asyncio
import inspect
import os
import runpy
import shutil

import pytest

import bro_watch_core
from bro_handlers.watch.astroport import functions, shim

SYSTEM_PYTHON = shutil.which("python3", path=os.defpath)
TOOL = '''"""Tells the tides."""
def run(query):
    return "high"
'''
SCRAPER = """
import sys
sys.path.insert(0, sys.argv[1])
import bro, bro_watch_core as core

assert bro.STATION and core.BOT_REPLY_MARKERS[0] == "📋" and core.TOOL_MATCH_THRESHOLD == 0.63
names = "alice@example.com", "a.org", "posts"
core.ensure_watch_entry(*names, keywords=["semis"], learn_from="bob")
entry = core.get_watch_entry(*names)
assert core.learn_from_message(names[0], entry, *names[1:], "Paillage et orties") == entry["learned_keywords"]
assert core.process_watch_digest(*names, ({"text": text} for text in ["Des semis à donner"])) is True
assert core.activate_tool("tides")[0] and core.match_tool("when can I swim") is None
assert core.add_tool_examples("tides", ["is the sea in"])[0]
assert core.match_tool("Is the sea in?") == ("tides", 1.0)
try:
    core.process_watch_digest(*names, [{"title": "no text"}])
except core.InputError as error:
    print(error)
"""


@pytest.mark.skipif(SYSTEM_PYTHON is None, reason="the system has no python3")
async def test_by_import_and_by_path(daemon, phone, tmp_path):
    station = tmp_path / "IA"
    (station / "bro").mkdir(parents=True)
    (station / "bro" / "__init__.py").write_text("STATION = True")
    (file := station / "bro_watch_core.py").write_text("# the station's own")
    (tools := daemon.paths.owner_folder("main") / "arbor" / "tools").mkdir(parents=True)
    (tools / "tides.py").write_text(TOOL)
    assert "bro_watch_core.py.original" in (await daemon.bro("astroport", "shim", file)).out
    assert os.access(file, os.X_OK)

    async def python(*arguments, code=0):
        pipe = asyncio.subprocess.PIPE
        bare = {"PYTHONPATH": str(station), "LANG": "C.UTF-8"}  # as from cron: no BRO_HOME
        process = await asyncio.create_subprocess_exec(
            SYSTEM_PYTHON, *arguments, cwd=station, env=bare, stdout=pipe, stderr=pipe
        )
        out, err = await process.communicate()
        assert process.returncode == code, err.decode()
        return out.decode()

    assert 'must be an object with "text"' in await python("-c", SCRAPER, station)
    await phone.notice("Des semis à donner")
    assert await python(file, "is-enabled", "alice@example.com", "a.org") == "true\n"
    assert "tides: 3" in await python(file, "add-tool-examples", "tides", "low water|high water")
    described = await python(file, "describe-tools", "alice@example.com")
    assert "#rec" in described
    assert "#tool run tides — Tells the tides." in described
    await python(file, "no-such-verb", code=2)


def test_it_has_every_name_with_the_same_arguments(tmp_path):
    assert shim.write_shim(tmp_path)["original"] is shim.write_shim(tmp_path)["original"] is None
    written = runpy.run_path(str(tmp_path / "bro_watch_core.py"))
    public = [
        name
        for name, value in vars(functions).items()
        if name[0] != "_" and getattr(value, "__module__", "") == functions.__name__
    ]
    assert public and set(public) <= set(bro_watch_core.__all__)
    for name in bro_watch_core.__all__:
        ours, theirs = getattr(bro_watch_core, name), written[name]
        if callable(ours):
            ours, theirs = (
                [(p.name, p.kind, p.default) for p in inspect.signature(each).parameters.values()]
                for each in (ours, theirs)
            )
        assert ours == theirs
