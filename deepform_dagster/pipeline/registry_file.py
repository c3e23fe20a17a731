"""Repairs of the registry's SQLite file, for which MLflow has no interface."""

import sqlite3
from contextlib import closing
from pathlib import Path

# Where MLflow stores absolute paths.
_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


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
    with closing(sqlite3.connect(database)) as stored, stored:
        for table, column in _PATHS:
            stored.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old, "new": new},
            )
