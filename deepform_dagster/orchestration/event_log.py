"""Dagster's SQLite event log, with connections that stay open while a command runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
import yaml
from dagster._core.storage.event_log import SqliteEventLogStorage

_INDEX = "index"  # the database that all runs share
_BUSY_SECONDS = 30


def settings_for_command(folder: Path) -> dict[str, Any]:
    """Gives the instance settings that choose this log, unless the user has chosen a storage."""
    own = yaml.safe_load((folder / "dagster.yaml").read_bytes()) or {}
    if not isinstance(own, dict):
        raise yaml.YAMLError("it holds no settings")
    if any(str(name).endswith("storage") for name in own):
        return {}
    config = {"base_dir": str(folder / "history" / "runs")}
    chosen = {"module": __name__, "class": OpenEventLog.__name__, "config": config}
    return {"event_log_storage": chosen}


class OpenEventLog(SqliteEventLogStorage):
    """Writes the same files as Dagster's own, which connects anew for each statement."""

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenEventLog":
        return cls(config_value["base_dir"], inst_data)

    def run_connection(self, run_id: str | None = None) -> Any:
        return self._transaction(run_id or "")

    def index_connection(self) -> Any:
        return self._transaction(_INDEX)

    def has_table(self, table_name: str) -> bool:
        with self.index_connection() as connection:
            return bool(sqlalchemy.inspect(connection).has_table(table_name))

    def dispose(self) -> None:
        self._close(list(self._engines))
        super().dispose()

    @contextmanager
    def _transaction(self, database: str) -> Iterator[sqlalchemy.Connection]:
        if database not in self._engines:
            self._close([name for name in self._engines if name != _INDEX])  # earlier runs'
            with super().run_connection(database):  # creates the tables
                url = self.conn_string_for_shard(database)
            waiting = {"timeout": _BUSY_SECONDS}
            self._engines[database] = sqlalchemy.create_engine(url, connect_args=waiting)
        with self._engines[database].begin() as connection:
            yield connection

    def _close(self, databases: list[str]) -> None:
        for name in databases:
            self._engines.pop(name).dispose()
