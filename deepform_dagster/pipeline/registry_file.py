"""Copies and repairs the registry's SQLite file, for which MLflow has no interface."""

import os
import sqlite3
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.models.model import SHIPPED_FOLDER, stored_version

NAME = "deepform"  # of the experiment, and of the registered model

# Where MLflow stores absolute paths.
_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def setup_lock(home: Path) -> FileLock:
    return FileLock(home / "mlflow" / "setup.lock")


def template_home() -> Path:
    """Gives the place of the registry that `make install` prepares for new homes to copy."""
    name = f"mlflow-{version('mlflow')}-{stored_version(SHIPPED_FOLDER)}"
    return Path(sys.prefix, "share", "deepform", name)


def copy_template(home: Path, database: Path) -> bool:
    """Starts a home's registry as a copy, because loading MLflow to make one takes seconds."""
    if database.exists() or not os.access(template := template_home() / "mlflow", os.R_OK):
        return False
    with setup_lock(home):
        if database.exists():
            return False
        source, copy = DiskStore(template), DiskStore(database.parent)
        for name in source.files("artifacts"):
            copy.put(f"artifacts/{name}", source.get(f"artifacts/{name}"))
        with closing(sqlite3.connect(":memory:")) as stored:
            stored.deserialize(source.get(database.name))
            place = "SELECT artifact_location FROM experiments WHERE name = ?"
            [old] = stored.execute(place, [NAME]).fetchone()
            _move_paths(stored, old, quote(copy.location("artifacts")))
            copy.put(database.name, stored.serialize())
    return True


def reset_if_unused(database: Path) -> bool:
    """Empties a database that holds no run, as one does whose creation was interrupted."""
    with closing(sqlite3.connect(database)) as stored:
        tables = {name for (name,) in stored.execute("SELECT name FROM sqlite_master")}
        for table in tables & {"runs", "_alembic_tmp_runs", "model_versions"}:
            if stored.execute(f"SELECT 1 FROM {table}").fetchone():
                return False
        with closing(sqlite3.connect(":memory:")) as empty:
            empty.backup(stored)  # in place, since MLflow keeps its connections open
    return True


def move_artifacts(database: Path, old: str, new: str) -> None:
    """Points every stored path under `old` at the same place under `new`."""
    with closing(sqlite3.connect(database)) as stored:
        _move_paths(stored, old, new)


def _move_paths(stored: sqlite3.Connection, old: str, new: str) -> None:
    with stored:
        for table, column in _PATHS:
            stored.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old, "new": new},
            )
