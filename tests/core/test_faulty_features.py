"""An outside feature's mistake harms only itself, and is named."""

import asyncio
import sys
from importlib.metadata import EntryPoint

import pytest
from pydantic import field_validator

from bro.admin.doctor import examine
from bro.api import Effect, Feature, InputError, Preview, Section, Use
from bro.features import loading
from bro.features.cautions import cautions
from bro.station.services import Services, full_registry
from bro.testing import run_local


@pytest.fixture
def load(package, monkeypatch):
    """The registry with this feature alone installed."""

    def load(feature):
        sys.modules[package].feature = feature
        point = EntryPoint(feature.name, f"{package}:feature", "bro.features")
        monkeypatch.setattr(loading, "entry_points", lambda group: [point])
        return loading.load_registry([])

    return load


TABLE = "CREATE TABLE effects (text TEXT)"


@pytest.mark.parametrize(
    ("migrations", "cause"),
    [
        ([TABLE, "ALTER TABEL effects ADD n"], "its migration 2 (ALTER TABEL effects ADD n) fails"),
        (TABLE, "its migrations must be a list"),
    ],
)
def test_a_mistaken_migration_is_named(load, package, migrations, cause):
    assert cause in load(Feature("probe", package, migrations=migrations)).skipped["probe"]


@pytest.mark.parametrize(
    ("migrations", "cause"),
    [
        ([TABLE, "CREATE UNIQUE INDEX once ON effects (text)"], "its migration 2 (CREATE UNIQUE"),
        ([], "newer release"),
    ],
)
async def test_tables_that_cannot_be_migrated_harm_only_their_feature(
    tmp_path, phone, package, migrations, cause
):
    def run(migrations):
        features = [Feature("probe", package, migrations=migrations)]
        return run_local(tmp_path / "home", phone=phone, features=features)

    async def diagnosis():
        findings = await asyncio.to_thread(examine, local.home.paths, "main")
        return "".join(each.detail for each in findings if each.check == "feature probe")

    async with run([TABLE]) as local:
        local.db.run("INSERT INTO effects VALUES ('twice'), ('twice')")
    async with run(migrations) as local:
        assert await local.say("#rec milk") == "✅ Saved as note 1."
        [line] = [each for each in (await local.say("#status")).splitlines() if "probe" in each]
        assert cause in line and cause in await diagnosis()
    async with run([TABLE]) as local:
        assert local.db.column("SELECT text FROM effects") == ["twice", "twice"]
        assert "probe" not in await local.say("#status") + await diagnosis()


def with_a_command(package, tmp_path, files, *, tag="zap", form="{item}"):
    for name, text in files.items():
        (tmp_path / "sentences").mkdir(exist_ok=True)
        (tmp_path / "sentences" / name).write_text(text)
    feature = Feature("probe", package)

    @feature.command("zap", form, tag=tag)
    def zap(ctx, item: str):
        return "✅ Zapped."

    return feature


@pytest.mark.parametrize(
    ("files", "form", "cause"),
    [
        ({"en.txt": "[zap]\n\nI zopped {item|ham"}, "{item}", "en.txt, line 3: write a slot"),
        ({"fr.txt": "[Zap]\nzappe ça"}, "{item}", "fr.txt, line 1: an [intent]"),
        ({"fr.toml": '[replies]\na = "b'}, "{item}", "line 2"),
        ({"en.toml": 'commands.zap.patterns = ["zap {itme}"]'}, "{item}", "no argument itme"),
        ({}, "(now {item}", "the form '(now {item}' of zap is wrong: its brackets"),
    ],
)
def test_a_mistake_in_the_sentences_is_placed(load, package, tmp_path, files, form, cause):
    assert cause in load(with_a_command(package, tmp_path, files, form=form)).skipped["probe"]


@pytest.mark.parametrize(
    ("tag", "file", "caution"),
    [
        ("zap", 'commands.zap.aliases = ["Note"]', "#note goes to the feature memory"),
        ("note", 'summary = "#note"', "#note goes to the feature memory"),
        ("rec", 'summary = "#rec"', "#rec goes to the feature memory"),
        ("zap", "", "its package has no sentences/en.toml"),
    ],
)
async def test_a_taken_tag_stays_with_bro_and_is_named(
    local_with, package, tmp_path, tag, file, caution
):
    files = {"en.toml": file} if file else {}
    local = await local_with(features=[with_a_command(package, tmp_path, files, tag=tag)])
    assert await local.say("#note milk") == "✅ Saved as note 1."
    assert f"⚠ probe: {caution}" in await local.say("#status")


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (
            "memory.recal",
            ["it uses the unknown operation memory.recal; did you mean memory.recall?"],
        ),
        ("memroy.keep", ["it uses the unknown operation memroy.keep; did you mean memory.keep?"]),
        ("memory.recall", []),
        ("weather.forecast", []),
    ],
)
def test_a_misspelt_use_is_named_and_an_absent_feature_is_not(package, operation, expected):
    registry = full_registry([Feature("probe", package, uses=[Use(operation, str)])])
    assert cautions(registry) == [("probe", each) for each in expected]


@pytest.mark.parametrize(
    ("files", "caution"),
    [
        ({"en.toml": 'commands.zap.paterns = ["zap"]'}, "zap.paterns; did you mean patterns?"),
        ({"en.toml": 'commands.zapp.help = "zap"'}, "no command zapp; did you mean zap?"),
        ({"en.toml": 'replys.done = "✅"'}, "nothing reads replys; did you mean replies?"),
        ({"en.toml": 'replies.done = "✅ {dish"'}, "the braces of the reply done do not pair up"),
        (
            {"en.toml": 'replies.done = "{dish}"', "fr.toml": 'replies.done.one = "{plat}"'},
            "fr.toml: the reply done has {plat}",
        ),
        (
            {"en.toml": 'replies.done = "✅"', "es.toml": 'replies.donne = "✅"'},
            "es.toml: en.toml has no reply donne; did you mean done?",
        ),
    ],
)
def test_a_slip_in_the_sentences_is_named(package, tmp_path, files, caution):
    [(_, found)] = cautions(full_registry([with_a_command(package, tmp_path, files)]))
    assert caution in found


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ('frozen = "✅ {dsh}"', "sentences/en.toml: frozen needs “dsh”"),
        ('frozen.one = "✅ {dish}"', "sentences/en.toml: frozen needs “other”"),
        ('frosen = "✅ {dish}"', "probe has no reply named frozen"),
    ],
)
async def test_a_reply_that_cannot_be_filled_is_named(
    local_with, package, tmp_path, replies, cause
):
    feature = with_a_command(package, tmp_path, {"en.toml": f"[replies]\n{replies}"})
    feature.command("freeze")(lambda ctx: ctx.t("frozen", dish="pie", count=2))
    local = await local_with(features=[feature])
    assert cause in await local.say("#freeze")


async def test_a_preview_may_open_with_a_marker(local_with, package):
    feature = Feature("probe", package)
    declare = feature.command(
        "wipe", effect=Effect.DESTROYS, preview=lambda ctx: Preview("🤔 All?")
    )
    declare(lambda ctx: None)
    local = await local_with(features=[feature])
    assert (await local.say("#wipe")).startswith("🤔 All?")


class ProbeSection(Section):
    hours: int = 1

    @field_validator("hours")
    @classmethod
    def divides_a_day(cls, hours):
        return hours if 24 % hours == 0 else 1


@pytest.fixture
def services(home, phone, package):
    """The station's services, started on those settings."""

    def start(**sections):
        home.set_up(phone, **sections)
        registry = full_registry([Feature("probe", package, settings=ProbeSection)])
        return Services(home.paths, registry=registry)

    return start


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"hours": "many"}, "probe.hours: Input should be a valid integer"),
        ({"huors": 2}, "probe.huors: unknown setting; did you mean hours?"),
        ({"hours": 0}, "checking its settings raised ZeroDivisionError"),
    ],
)
def test_a_mistake_in_its_settings_skips_that_feature_alone(services, table, cause):
    started = services(probe=table, dm={"ttl_days": 3})
    skipped = started.registry_for(started.settings).skipped
    assert list(skipped) == ["probe"] and cause in skipped["probe"]
    assert started.settings.dm.ttl_days == 3


def test_so_does_a_variable_that_cannot_be_read(services, monkeypatch):
    monkeypatch.setenv("BRO_PROBE", "many")
    started = services()
    assert "BRO_PROBE variable" in started.registry_for(started.settings).skipped["probe"]


def test_a_use_given_by_its_name_alone_is_named(load, package):
    assert "list of `Use`" in load(Feature("probe", package, uses=["memory.keep"])).skipped["probe"]


def test_a_mistake_in_bros_own_settings_is_still_refused(services):
    with pytest.raises(InputError, match=r"dm\.ttl_days") as refused:
        services(probe={"hours": "many"}, dm={"ttl_days": "many"})
    assert "probe" not in str(refused.value).partition("bro.toml")[2]


def test_a_running_feature_keeps_its_settings_through_a_mistaken_edit(services, home):
    started = services(probe={"hours": 2})
    home.configure(probe={"hours": "many"})
    with pytest.raises(InputError, match=r"line \d+: probe\.hours"):
        started.reload_settings(started.settings)


def test_a_skipped_features_table_holds_up_no_other_edit(services, home):
    started = services(probe={"hours": "many"})
    home.configure(dm={"ttl_days": 3})
    assert started.reload_settings(started.settings).dm.ttl_days == 3


async def test_an_authors_test_fails_on_a_mistaken_setting(local_with, package):
    feature = Feature("probe", package, settings=ProbeSection)
    with pytest.raises(InputError, match=r"probe\.hours"):
        await local_with(features=[feature], probe={"hours": "many"})


async def test_an_unknown_tag_mentions_a_skipped_feature(local, monkeypatch):
    monkeypatch.setattr(local.owner.registry, "skipped", {"freezer": "it is cold"})
    assert "freezer is skipped: it is cold" in await local.say("#freezer")


@pytest.fixture
async def sabotaged(local_with, package):
    """Each hook writes, and then raises."""
    feature = Feature("probe", package, migrations=[TABLE])

    def fail(ctx, *arguments):
        ctx.db.insert("effects", text="half")
        raise ZeroDivisionError

    for declare in (feature.on_notice, feature.on_erase, feature.export, feature.on_start):
        declare(fail)
    local = await local_with(features=[feature])
    yield local
    assert local.db.column("SELECT text FROM effects") == []


async def test_a_failing_notice_hook_stops_no_reminder_and_is_told_once(sabotaged):
    for text in ("eggs", "tea"):
        await sabotaged.say(f"#remind in 2 minutes {text}")
    await sabotaged.advance(200)
    for text in ("eggs", "tea", "probe (ZeroDivisionError), so I went on"):
        assert sum(text in notice for notice in sabotaged.notices) == 1, text


async def test_a_failing_erase_hook_stops_no_erasure_and_warns_of_a_copy(sabotaged):
    await sabotaged.say("#rec milk")
    assert (await sabotaged.say("#unrec 1")).startswith("✅")
    assert await sabotaged.call("memory.list") == []
    assert "probe (ZeroDivisionError), which may still hold a copy" in sabotaged.notices[-1]


async def test_a_failing_start_hook_stops_no_change_of_zone(sabotaged):
    assert (await sabotaged.say("#timezone Paris")).startswith("✅")


async def test_a_failing_export_hook_is_named_beside_the_rest(sabotaged):
    await sabotaged.say("#rec milk")
    records, folder = await sabotaged.call("export"), await sabotaged.call("export.folder")
    assert records["notes"][0]["text"] == "milk" and "probe" in records["failures"][0]
    assert "milk" in folder["texts"]["notes.md"] and "probe" in folder["texts"]["failures.txt"]


async def test_a_failing_fallback_does_not_say_that_nothing_changed(local_with, package):
    feature = Feature("probe", package)

    @feature.fallback(order=0)
    async def fail(ctx, sentence):
        raise ZeroDivisionError

    reply = await (await local_with(features=[feature])).say("the gate code is 4512")
    assert "note 1" in reply and "probe (ZeroDivisionError), so I went on" in reply


async def test_a_feature_that_calls_exit_stops_only_itself(local_with, package):
    feature = Feature("probe", package)

    @feature.command("boom")
    def boom(ctx):
        sys.exit(1)

    @feature.job()
    async def fuse(ctx, _: None):
        sys.exit(1)

    @feature.command("fizzle")
    def fizzle(ctx):
        return ctx.job(fuse)

    local = await local_with(features=[feature])
    for tag in ("#boom", "#fizzle"):
        assert "probe (SystemExit)" in await local.say(tag)
    assert "Saved" in await local.say("#rec still here")


def test_an_annotation_that_no_form_can_read_is_named(load, package):
    feature = Feature("probe", package)

    @feature.command("chill", "{degrees}")
    def chill(ctx, degrees: float): ...

    assert "the parameter degrees of chill must be annotated" in load(feature).skipped["probe"]


async def test_an_answer_of_the_wrong_type_is_its_features_fault(local_with, package):
    feature = Feature("probe", package, migrations=[TABLE])
    feature.command("rows")(lambda ctx: [ctx.db.insert("effects", text="half")])
    local = await local_with(features=[feature])
    assert "broke in probe (TypeError)" in await local.say("#rows")
    assert local.db.column("SELECT text FROM effects") == []


async def test_the_clock_advances_past_the_timer_of_an_absent_feature(local):
    local.db.insert("timers", name="gone.ring", key="", at=local.clock() + 1, payload="null")
    await local.advance(60)
    assert local.db.column("SELECT name FROM timers WHERE name LIKE 'gone.%'") == ["gone.ring"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_examples_read_alike_however_they_are_saved(package, tmp_path, encoding):
    feature = with_a_command(package, tmp_path, {"en.txt": ""})
    (tmp_path / "sentences/en.txt").write_bytes("[zap]\r\nzap the café\r\n".encode(encoding))
    assert full_registry([feature]).examples()["zap"] == ["zap the café"]
