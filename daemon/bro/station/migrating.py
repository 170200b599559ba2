"""Opening an owner's database with the tables of every feature."""

import logging
from pathlib import Path

from bro.features.registry import Registry
from bro.guard.history import MIGRATIONS as GUARD_MIGRATIONS
from bro.store.database import CannotMigrate, Database, Migrations
from bro.store.state_file import open_state

log = logging.getLogger(__name__)

# The fact that tells the doctor, which migrates nothing, what the last start skipped.
UNMIGRATED = "features.unmigrated"


def all_migrations(registry: Registry) -> dict[str, Migrations]:
    migrations = {feature.name: feature.migrations for feature in registry.features}
    # The guard counts its own migrations, since it also runs on a database without the rest.
    return migrations | {"loop-guard": GUARD_MIGRATIONS}


def open_with_features(path: Path, registry: Registry) -> tuple[Database, Registry]:
    """An outside feature whose migration fails on this owner's rows is skipped, for them alone."""
    outside = {each.name for each in registry.features if not each.catalog.is_shipped}
    causes: dict[str, str] = {}
    while True:
        try:
            db = open_state(path, all_migrations(registry))
            break
        except CannotMigrate as error:
            if error.component not in outside:
                raise
            log.info("the feature %s is skipped: %s", error.component, error.cause)
            causes[error.component] = error.cause
            registry = registry.without(error.component, error.cause)
    if causes != db.fact(UNMIGRATED, {}):
        db.set_fact(UNMIGRATED, causes or None)
    return db, registry
