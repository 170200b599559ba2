"""Backups: a gzipped tar of a `BRO_HOME`, with a manifest. It holds the secret keys."""

import io
import os
import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO, TypedDict

from bro.admin.clashes import Seat, refuse_clash
from bro.admin.owners import check_name, seats
from bro.bus import key_record
from bro.clock import Clock
from bro.control.lock import StateLock
from bro.errors import BroError, InputError, StorageError
from bro.files import make_private_folder, write_private
from bro.identity import KEY_FILE, Identity
from bro.jsonio import Json, dump_json, parse_json
from bro.onboarding import write_config
from bro.paths import FIRST_OWNER, Paths
from bro.settings import Settings
from bro.station.owner import DATABASE_FILE, Owner
from bro.station.services import Services
from bro.store import snapshots
from bro.store.database import check_integrity
from bro.store.state_file import refuse_if_lost

FORMAT = 1
_MANIFEST = "manifest.json"


class Restored(TypedDict):
    owners: list[str]
    created_at: float
    set_aside: list[str]
    peers: list[str]


def back_up(paths: Paths, target: Path, names: Sequence[str]) -> None:
    """Safe while the daemon runs. `target` is replaced only by a complete backup."""
    folder = target.absolute().parent
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".bro-backup-") as scratch:
            draft = Path(scratch, "archive")
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                _pack(paths, names, Path(scratch, "home"), file)
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise StorageError(f"cannot write the backup {target}: {cause}") from error


def stream_backup(paths: Paths, output: BinaryIO, names: Sequence[str]) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=paths.state, prefix=".bro-backup-") as scratch:
            _pack(paths, names, Path(scratch), output)
    except OSError as error:
        raise StorageError(f"cannot write the backup: {error.strerror or error}") from error


def restore(
    paths: Paths,
    archive: Path,
    *,
    as_name: str | None = None,
    replace: bool = False,
    clock: Clock = time.time,
) -> Restored:
    """Nothing is put in place until the whole archive has been read and checked."""
    with _staging(paths) as staged:
        manifest = _unpack(archive, staged.config.parent)
        names = _new_names(manifest["owners"], as_name)
        for new in names.values():
            if paths.owner_folder(new).exists() and not replace:
                raise InputError(
                    f"the owner {new} already exists here; --replace sets that state aside"
                )
        _refuse_clashes(staged, paths, names)
        created_at = manifest["created_at"]
        peers = _hold_what_may_be_done(Services(staged, clock=clock), list(names), created_at)
        moved = [_put_in_place(staged, paths, old, new) for old, new in names.items()]
        if not paths.config.exists():
            _copy_if_present(staged.config, paths.config)
    set_aside = [str(each) for each in moved if each]
    return Restored(
        owners=list(names.values()), created_at=created_at, set_aside=set_aside, peers=peers
    )


def restore_snapshot(
    paths: Paths, name: str, snapshot: Path, *, replace: bool = False, clock: Clock = time.time
) -> Restored:
    """Only the database changes. One that is sound is set aside only with `replace`."""
    folder = paths.owner_folder(name)
    if not is_sound(snapshot):
        raise InputError(f"{snapshot} is damaged; `bro restore --latest` takes the last sound one")
    with _staging(paths) as staged:
        if not replace and is_sound(folder / DATABASE_FILE):
            raise InputError("the database is intact; --replace sets it aside all the same")
        copy = staged.owner_folder(name) / DATABASE_FILE
        Identity.load(folder).save(copy.parent)
        _copy_if_present(paths.config, staged.config)
        _copy_if_present(paths.owner_config(name), staged.owner_config(name))
        shutil.copy(snapshot, copy)
        created_at = snapshot.stat().st_mtime
        peers = _hold_what_may_be_done(Services(staged, clock=clock), [name], created_at)
        aside = make_private_folder(paths.set_aside(name) / str(time.time_ns()))
        for file in list(folder.glob(f"{DATABASE_FILE}*")):
            file.rename(aside / file.name)
        for file in list(copy.parent.glob(f"{DATABASE_FILE}*")):
            file.rename(folder / file.name)
    return Restored(owners=[name], created_at=created_at, set_aside=[str(aside)], peers=peers)


@contextmanager
def _staging(paths: Paths) -> Iterator[Paths]:
    with StateLock(paths.lock) as lock:
        if not lock.acquire("command"):
            raise BroError(f"stop BRO before restoring: {lock.holder()} is using {paths.state}")
        with tempfile.TemporaryDirectory(dir=paths.state, prefix=".restore-") as scratch:
            yield Paths.under(Path(scratch))


def is_sound(database: Path) -> bool:
    try:
        refuse_if_lost(database)
        check_integrity(database)
    except StorageError:
        return False
    return True


def _pack(paths: Paths, names: Sequence[str], scratch: Path, output: BinaryIO) -> None:
    """Only the settings and the databases pass through `scratch`: no key does."""
    staged = Paths.under(scratch)
    manifest = {"format": FORMAT, "created_at": time.time(), "owners": list(names)}
    write_private(scratch / _MANIFEST, dump_json(manifest))
    if FIRST_OWNER in names:
        _copy_if_present(paths.config, staged.config)
    else:  # the captain's file is not a guest's to take away
        _write_essentials(Services(paths).load_settings(names[0]), staged)
    for name in names:
        _copy_if_present(paths.owner_config(name), staged.owner_config(name))
        database = paths.owner_folder(name) / DATABASE_FILE
        refuse_if_lost(database)
        if database.exists():
            copy = make_private_folder(staged.owner_folder(name)) / DATABASE_FILE
            snapshots.copy_database(database, copy)
    with tarfile.open(fileobj=output, mode="w|gz", dereference=True) as tar:
        for path in sorted(each for each in scratch.rglob("*") if each.is_file()):
            tar.add(path, path.relative_to(scratch).as_posix())
        for name in names:
            place = staged.owner_folder(name).relative_to(scratch)
            _add_owners_files(tar, paths.owner_folder(name), place)
    output.flush()


def _add_owners_files(tar: tarfile.TarFile, folder: Path, place: Path) -> None:
    key = f"{Identity.load(folder).keys.nsec}\n".encode()  # it may be a systemd credential
    entry = tarfile.TarInfo((place / KEY_FILE).as_posix())
    entry.size, entry.mode, entry.mtime = len(key), 0o600, int(time.time())
    tar.addfile(entry, io.BytesIO(key))
    for path in sorted(each for each in folder.rglob("*") if each.is_file()):
        top = path.relative_to(folder).parts[0]
        if top in (KEY_FILE, snapshots.FOLDER) or top.startswith(DATABASE_FILE):
            continue
        # The daemon may delete a file meanwhile. Once open, it can be read to its end.
        with suppress(FileNotFoundError), path.open("rb") as file:
            name = (place / path.relative_to(folder)).as_posix()
            tar.addfile(tar.gettarinfo(arcname=name, fileobj=file), file)


def _write_essentials(settings: Settings, staged: Paths) -> None:
    write_config(
        staged, {name: getattr(settings, name).model_dump() for name in ("owner", "relays", "dm")}
    )


def _unpack(archive: Path, folder: Path) -> Json:
    try:
        with tarfile.open(archive, "r:gz") as tar:
            for member in tar:
                path = PurePosixPath(member.name)
                escapes = path.is_absolute() or ".." in path.parts
                if escapes or not (member.isfile() or member.isdir()):
                    raise InputError(f"{archive} is not a BRO backup: it holds {member.name!r}")
                if content := tar.extractfile(member):
                    write_private(folder / path, content.read())
            # gzip checks its sum only at the very end.
            while tar.fileobj.read(io.DEFAULT_BUFFER_SIZE):
                pass
        manifest = parse_json((folder / _MANIFEST).read_bytes())
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        cause = error if archive.is_file() else "there is no such file"
        raise InputError(f"{archive} cannot be read as a BRO backup: {cause}") from None
    match manifest:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"{archive} was written by a newer release; upgrade BRO to restore it")
        case {"format": 1, "created_at": float(), "owners": [*names]}:
            if names and all(isinstance(name, str) for name in names):
                return manifest
    raise InputError(f"{archive} is not a BRO backup: its manifest is another program's")


def _new_names(names: Sequence[str], as_name: str | None) -> dict[str, str]:
    """With `as_name`: that owner alone or, from a backup of one owner, its new name."""
    if as_name is None or as_name in names:
        return {check_name(name): name for name in names if as_name in (None, name)}
    if len(names) > 1:
        raise InputError(f"the backup has no owner named {as_name!r}; it has {', '.join(names)}")
    return {check_name(names[0]): check_name(as_name)}


def _refuse_clashes(staged: Paths, paths: Paths, names: Mapping[str, str]) -> None:
    """Among the owners that the station would have afterwards."""
    staying = seats(paths, apart_from=names.values())
    arriving: dict[str, Seat] = {}
    for old, new in names.items():
        seat = Seat.of(Identity.load(staged.owner_folder(old)))
        refuse_clash(new, seat, staying, "remove that owner, or restore over them with --replace")
        refuse_clash(new, seat, arriving, "restore one owner at a time, with --owner-name")
        arriving[new] = seat


def _hold_what_may_be_done(
    services: Services, names: Sequence[str], backed_up_at: float
) -> list[str]:
    """Returns the machines that these owners have on their bus."""
    peers = []
    for name in names:
        owner = Owner(services, name, is_daemon=False)
        try:
            check_integrity(owner.folder / DATABASE_FILE)
            owner.recovery.after_restore(backed_up_at)
            peers += [each.instance for each in owner.bus.members.all() if not each.is_home]
        finally:
            owner.close()
    return peers


def _put_in_place(staged: Paths, paths: Paths, old: str, new: str) -> Path | None:
    folder, aside = paths.owner_folder(new), None
    if folder.exists():
        aside = folder.rename(make_private_folder(paths.set_aside(new)) / str(time.time_ns()))
        if _is_same_owner(aside, staged.owner_folder(old)):
            _copy_if_present(aside / key_record.FILE, staged.owner_folder(old) / key_record.FILE)
    _copy_if_present(staged.owner_config(old), paths.owner_config(new))
    make_private_folder(folder.parent)
    staged.owner_folder(old).rename(folder)
    return aside


def _is_same_owner(one: Path, other: Path) -> bool:
    try:
        return Identity.load(one).keys == Identity.load(other).keys
    except BroError:  # the state that is replaced may have lost its key
        return False


def _copy_if_present(source: Path, target: Path) -> None:
    if source.exists():
        write_private(target, source.read_bytes())
