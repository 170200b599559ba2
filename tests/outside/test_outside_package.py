"""The package of docs/handlers.md, built as a wheel and installed beside BRO."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.shared import ROOT

PAGE = (ROOT / "docs/handlers.md").read_text("utf-8")
GO_AHEAD = "Go ahead? Send #yes or “yes” within 5 min, or “no”."


def write_the_pages_files(folder):
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bro-tally")
    write_the_pages_files(folder)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=folder, check=True
    )
    return folder


@pytest.fixture
def site(project, tmp_path):
    [wheel] = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    return tmp_path / "site"


def run_pytest(folder, *options, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, env=env | variables, **output).stdout


@pytest.mark.parametrize(
    "options",
    [
        [],
        [
            "-o",
            "asyncio_mode=auto",
            "-o",
            "asyncio_default_fixture_loop_scope=session",
            "-p",
            "bro.testing",
        ],
    ],
    ids=["strict", "auto"],
)
def test_it_is_tested_with_the_plugin_whatever_the_developers_own_settings(project, site, options):
    report = run_pytest(project / "tests", *options, PYTHONPATH=str(site), BRO_OWNER__LANG="fr")
    assert "2 passed in" in report and "Warning" not in report, report


def test_every_python_snippet_of_the_page_is_a_file():
    assert re.findall(r"```python\n(?!# \S+\.py\n).*", PAGE) == []


async def test_the_pages_second_feature_does_what_it_says(local_with, tmp_path, monkeypatch):
    write_the_pages_files(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    local = await local_with(features=[importlib.import_module("bro_loans.feature").feature])
    for message, reply in [
        ("I lent the drill to Sam", "✅ Loan 1: the drill, to Sam."),
        ("#lend my tent", "🤔 To whom?"),
        ("Ana", "✅ Loan 2: my tent, to Ana."),
        ("#back 9", "🤔 Loan 9 is not out."),
        ("mark the drill as done", "✅ It is back."),
        ("undo", "✅ It is still out."),
        ("#rec the drill needs a new battery", "✅ Saved as note 1."),
        ("#noted battery", "📋 Notes about it: 1."),
        ("#unlend", f"🤔 This erases 2 loans.\n{GO_AHEAD}"),
        ("#yes", "✅ Erased."),
    ]:
        assert (await local.dm(message)).text == reply, message


async def test_the_pages_subcommand_lists_the_loans(home, phone, tmp_path):
    write_the_pages_files(tmp_path)
    (metadata := tmp_path / "bro_loans-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: bro-loans\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(
        "[bro.features]\nloans = bro_loans.feature:feature\n"
        "[bro.commands]\nloans = bro_loans.cli:loans\n"
    )
    home.set_up(phone).env["PYTHONPATH"] = str(tmp_path)
    await home.bro("say", "#lend a ladder to Sam")
    assert (await home.bro("loans", "--json")).json == ["a ladder"]
    status = (await home.bro("say", "#status")).out
    assert "Loans: 1" in status and "⚠ loans" not in status


def test_without_pytest_asyncio_other_tests_run_and_bro_is_not_imported(tmp_path):
    (tmp_path / "pytest_asyncio.py").write_text("raise ModuleNotFoundError('pytest_asyncio')")
    (tmp_path / "test_plain.py").write_text(
        "import sys\n"
        "def test_plain(): assert 'bro.api' not in sys.modules and 'pydantic' not in sys.modules\n"
        "def test_bro(local): pass\n"
    )
    report = run_pytest(tmp_path, "-p", "no:asyncio")
    assert "1 passed, 1 error" in report and "nostr-bro[testing]" in report, report


def import_a_missing_library(site):
    module = site / "bro_tally/feature.py"
    module.write_text("import nosuchlib\n" + module.read_text("utf-8"), "utf-8")


def mistype_the_french(site):
    (site / "bro_tally/sentences/fr.toml").write_text('[replies]\ntotal = "Cela fait\n')


def narrow_a_setting(site):
    edit(site, "nudge_hours: float = 24", "nudge_hours: str = '24'")


def edit(site, before, after):
    module = site / "bro_tally/feature.py"
    assert before in module.read_text("utf-8")
    module.write_text(module.read_text("utf-8").replace(before, after), "utf-8")


async def test_with_no_daemon_a_failure_prints_its_own_traceback_alone(site, home, phone):
    edit(site, "    ctx.db.insert(", "    1 / 0\n    ctx.db.insert(")
    said = await home.set_up(phone).bro("say", "#tally", env={"PYTHONPATH": str(site)})
    assert said.err.count("Traceback") == 1 and "ZeroDivisionError" in said.err, said


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (import_a_missing_library, "nosuchlib' (feature.py, line 1)"),
        (mistype_the_french, "fr.toml"),
        (narrow_a_setting, "tally.nudge_hours"),
        (shutil.rmtree, "installed"),
    ],
)
async def test_once_broken_it_harms_only_itself_and_is_named_with_the_cause(
    site, home, phone, relay, damage, cause
):
    def names_it(report):
        return any("tally" in line and cause in line for line in report.splitlines())

    await phone.connect(relay)
    home.set_up(phone, [relay], tally={"nudge_hours": 1})
    home.env["PYTHONPATH"] = str(site)
    damage(site)

    said = await home.bro("say", "#rec milk")
    assert said.code == 0 and said.out.startswith("✅"), said
    assert (await home.bro("send", "the backup is done")).code == 0
    await phone.notice("the backup is done")

    await home.start()
    assert (await phone.ask("#rec eggs")).text.startswith("✅")
    assert names_it((await phone.ask("#status")).text)
    doctor = await home.bro("doctor")
    assert names_it(doctor.out) and relay.url in doctor.out, doctor
    assert "Traceback" not in home.log + doctor.err
