"""Checking an installation, with a remedy for each thing that is wrong. It changes nothing."""

import asyncio
import shutil
import time
from collections.abc import Iterator, Mapping, Sequence

from bro import client
from bro.admin.clashes import clashes
from bro.admin.doctor_relays import check_relays
from bro.admin.doctor_services import check_services
from bro.admin.findings import Finding
from bro.admin.owners import seats
from bro.errors import BroError, StorageError
from bro.features.cautions import cautions
from bro.identity import Identity
from bro.nostr.nip19 import npub
from bro.paths import FIRST_OWNER, Paths
from bro.station.migrating import UNMIGRATED
from bro.station.owner import DATABASE_FILE
from bro.station.services import Services
from bro.store.database import check_integrity
from bro.store.snapshots import snapshots_in
from bro.store.state_file import refuse_if_lost, salvaged_facts

_LOW_DISK = 100 * 2**20


def examine(paths: Paths, name: str) -> list[Finding]:
    findings = [_permissions(paths, name), *_storage(paths, name), _daemon(paths, name)]
    try:
        identity = Identity.load(paths.owner_folder(name))
    except BroError as error:
        return [
            Finding("key", "failure", str(error), "put the key file back, or run `bro restore`"),
            *findings,
        ]
    findings.insert(0, Finding("key", "ok", f"{identity.mode} mode, {npub(identity.keys.public)}"))
    findings += _owners(paths)
    try:
        services = Services(paths)
        settings = services.load_settings(name)
    except BroError as error:
        return [*findings, Finding("settings", "failure", str(error), "mend that line")]
    findings.append(Finding("settings", "ok", str(paths.config)))
    facts = salvaged_facts(paths.owner_folder(name), DATABASE_FILE, time.time())
    bell = identity.bell_keys if facts.get("bell") else None
    unmigrated = {
        feature: f"at the last start, {cause}"
        for feature, cause in facts.get(UNMIGRATED, {}).items()
    }
    registry = services.registry_for(settings)
    findings += _features(unmigrated | dict(registry.skipped), settings.ignored_tables)
    for feature, caution in cautions(registry):
        findings.append(Finding(f"feature {feature}", "warning", caution, "tell its author"))
    return [
        *findings,
        *asyncio.run(check_relays(settings, identity, time.time, bell)),
        *check_services(settings),
    ]


def _owners(paths: Paths) -> Iterator[Finding]:
    """Every pair on the station, since the captain's doctor is the one that gets run."""
    try:
        remaining = seats(paths)
    except BroError as error:
        problem, _, remedy = str(error).rpartition("; ")
        yield Finding("owners", "failure", problem, remedy)
        return
    for name in sorted(remaining.keys() - {FIRST_OWNER}):  # the captain cannot be removed
        for clash in clashes(remaining.pop(name), remaining):
            problem = f"{name}: {clash}, so both answer until one steps down"
            remedy = f"`bro backup FILE --owner-name {name}`, then `bro owner remove {name}`"
            yield Finding("owners", "failure", problem, remedy)


def _features(skipped: Mapping[str, str], ignored_tables: Sequence[str]) -> Iterator[Finding]:
    for name, cause in skipped.items():
        yield Finding(f"feature {name}", "warning", f"skipped: {cause}", "mend or uninstall it")
    for name in ignored_tables:
        if name not in skipped:
            problem = f"no installed feature reads the [{name}] table of the settings"
            yield Finding(f"feature {name}", "warning", problem, "install it, or remove the table")


def _permissions(paths: Paths, name: str) -> Finding:
    private = [
        paths.state,
        *paths.owner_folder(name).glob("*key*"),
        *paths.owner_folder(name).glob(f"{DATABASE_FILE}*"),
    ]
    if exposed := [str(path) for path in private if path.stat().st_mode & 0o077]:
        return Finding(
            "permissions",
            "failure",
            f"open to other accounts: {', '.join(exposed)}",
            f"chmod -R go= {paths.state}",
        )
    if paths.config.exists() and paths.config.stat().st_mode & 0o002:  # it can name commands to run
        return Finding(
            "permissions",
            "failure",
            f"any account can edit {paths.config}",
            f"chmod o-w {paths.config}",
        )
    return Finding("permissions", "ok", "only this account can read the state")


def _storage(paths: Paths, name: str) -> Iterator[Finding]:
    free = shutil.disk_usage(paths.state).free
    room = f"{free / 2**20:,.0f} MB free"
    if free > _LOW_DISK:
        yield Finding("disk", "ok", room)
    else:
        yield Finding("disk", "failure", room, "free some space")
    database = paths.owner_folder(name) / DATABASE_FILE
    try:
        refuse_if_lost(database)
        if not database.exists():
            return
        check_integrity(database)
    except StorageError as error:
        problem, _, remedy = str(error).partition("; ")
        yield Finding("database", "failure", problem, remedy)
    else:
        snapshots = snapshots_in(database.parent, time.time())
        latest = f"; last snapshot {snapshots[0].stem}" if snapshots else ""
        yield Finding("database", "ok", f"intact{latest}")


def _daemon(paths: Paths, name: str) -> Finding:
    try:
        report = client.unwrap(
            client.ask_daemon(paths, client.new_request("status", {}, owner=name))
        )
    except (FileNotFoundError, ConnectionError):
        return Finding(
            "daemon", "warning", "not running", "start it with `bro run`, or `bro service install`"
        )
    except BroError as error:
        report = {"troubles": [str(error)]}
    if report["troubles"]:
        return Finding(
            "daemon",
            "failure",
            "; ".join(report["troubles"]),
            "mend that; the daemon carries on by itself",
        )
    if report["stepped_down"]:
        remedy = "if no other home is running, `bro peer takeover`"
        return Finding(
            "daemon",
            "failure",
            "it has stepped down for an older home, and answers nothing",
            remedy,
        )
    return Finding("daemon", "ok", "running")
