import re
import tomllib

import pytest

from bro.config import load_settings
from bro.errors import InputError
from bro.paths import shipped
from bro.testing import installed


def load(tmp_path, text, encoding="utf-8"):
    (file := tmp_path / "bro.toml").write_bytes(text.encode(encoding))
    return load_settings(installed().settings_class, [file])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, '[dm]\r\nprefix = "hé"\r\n', encoding).dm.prefix == "hé"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[dm]\n\nttl_day = 3", "line 3: dm.ttl_day: unknown setting; did you mean ttl_days?"),
        ("\n[relay]\nurls = []", "line 2: relay: unknown setting; did you mean relays?"),
        ('timezone = "UTC"', "line 1: timezone: this setting belongs under [owner]"),
        (
            '[owner]\ntimezone = "Paris"',
            "line 2: owner.timezone: 'Paris' is not a time zone; write it as Europe/Paris",
        ),
        ('[owner]\nlang = "de"', "line 2: owner.lang: Input should be 'en', 'fr' or 'es'"),
        (
            '[relays]\nurls = ["relay.example.org"]',
            "line 2: relays.urls: 'relay.example.org' is not a relay address",
        ),
        ("[owner]\nlang = “fr”", "line 2: Invalid value. Use straight quotes"),
        ("[owner]\nlang = fr", 'line 2: Invalid value. Write key = "text"'),
        ("[dm]\n[dm]", "Keep only one"),
        ("[dm]\n[dm]\nttl_days = 1", "move the lines under it to the first [dm]."),
    ],
)
def test_a_mistake_names_its_line_and_its_fix(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, text)


def test_the_environment_overrides_one_key_and_keeps_the_rest(tmp_path, monkeypatch):
    monkeypatch.setenv("BRO_DM__TTL_DAYS", "2")
    monkeypatch.setenv("BRO_OLLAMA__URL", "")
    monkeypatch.setenv("BRO_RELAYS__URLS", "ws://127.0.0.1:1, ws://127.0.0.1:2/")
    settings = load(tmp_path, '[dm]\nttl_days = 9\nprefix = "bro"')
    assert (settings.dm.ttl_days, settings.dm.prefix, settings.ollama.url) == (2, "bro", "")
    assert settings.relays.urls == ("ws://127.0.0.1:1", "ws://127.0.0.1:2")

    monkeypatch.setenv("BRO_DM__TTL_DAYS", "soon")
    with pytest.raises(InputError, match="BRO_DM__TTL_DAYS"):
        load(tmp_path, "")


def test_the_example_shows_every_setting_with_its_true_default(tmp_path):
    example = shipped("config/bro.example.toml").read_text()
    shown = re.sub(r"^# (\w+ = )", r"\1", example, flags=re.MULTILINE)
    defaults, tables = load(tmp_path, example).model_dump(), tomllib.loads(shown)

    assert {name: set(table) for name, table in tables.items()} == {
        name: set(table) for name, table in defaults.items()
    }
    assert load(tmp_path, shown).model_dump() | {"instance": None} == defaults | {"instance": None}


def test_a_stations_guest_inherits_nothing_personal(tmp_path):
    (captain := tmp_path / "bro.toml").write_text(
        '[dm]\nttl_days = 2\n[signals]\nindex_file = "/mine.md"\n'
        '[watch]\ndigest_hour = 6\nprivate_addresses = true\nmastodon_tokens = { "a.example" = "/token" }\n'
    )
    guest = load_settings(
        installed().settings_class, [captain, tmp_path / "guest.toml"], guest=True
    )
    assert (guest.dm.ttl_days, guest.watch.digest_hour) == (2, 6)
    assert (guest.signals.index_file, guest.watch.mastodon_tokens) == ("", {})
    assert not guest.watch.allows_private_addresses(is_captain=False)
