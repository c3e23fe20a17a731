"""Reads the published releases: one table whole, or any SQL over them."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.lake.lake import store_at
from deepform_dagster.lake.store import Store
from deepform_dagster.pipeline import settings
from deepform_dagster.pipeline.release_folder import FOLDER, PACKAGE
from deepform_dagster.schema.ledger import RELEASED_TABLES, UNKNOWN_YEAR

TABLES = tuple(table.name for table in RELEASED_TABLES)
# A query fetches no extension, and sees none of our variables.
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}


def released_table(name: str, year: int | str | None = None) -> pa.Table:
    if name not in TABLES:
        raise DeepformError(f"a release has no table {name!r}; choose from {', '.join(TABLES)}")
    return run_query(f"FROM {name}", year)


def run_query(query: str, year: int | str | None = None) -> pa.Table:
    """Runs DuckDB over one year's tables, or over those of all years together."""
    if not query.strip(" \t\r\n;"):
        raise DeepformError(f'give a query, such as "SELECT * FROM {TABLES[0]} LIMIT 10"')
    store = store_at(settings.lake_root())
    years = _whole_years(store, year)
    named = {
        name for name in TABLES if re.search(rf"(?i)\b(?:{name}|show|information_schema)\b", query)
    }
    with _local_files(store, years, named) as files, duckdb.connect(config=_CONFIG) as database:
        try:
            for name, paths in files.items():
                # DuckDB would take a `*` or `[` in the home's name for a pattern.
                exact = [re.sub(r"[*?\[]", r"[\g<0>]", path) for path in paths]
                database.read_parquet(exact, union_by_name=True).create_view(name)
            if (result := database.sql(query)) is None:
                raise DeepformError("the statement gives no rows: end it with a SELECT")
            return result.to_arrow_table()
        except duckdb.CatalogException as error:
            cause = str(error).splitlines()[0]
            raise DeepformError(f"{cause} The tables are {', '.join(TABLES)}.") from error
        except duckdb.Error as error:
            raise DeepformError(str(error).split("\n\nLINE")[0]) from error


def _whole_years(store: Store, year: int | str | None) -> list[str]:
    """Finds the releases to read, and refuses one that is half written."""
    found = set(store.files(FOLDER))
    if isinstance(store, DiskStore):  # a year's folder can be a link, which `files` does not follow
        top = Path(store.location(FOLDER))
        found |= {path.relative_to(top).as_posix() for path in top.glob("*/*")}
    is_year = re.compile(rf"(\d{{4}}|{UNKNOWN_YEAR})/spending\.parquet").fullmatch
    years = sorted(match[1] for match in map(is_year, found) if match)
    if not years:
        raise DeepformError(f"there is no release in {store.location(FOLDER)}: run `deepform run`")
    if year is not None:
        if str(year) not in years:
            raise DeepformError(f"there is no release for {year}; choose from {', '.join(years)}")
        years = [str(year)]
    for each in years:
        if f"{each}/{PACKAGE}" not in found:
            raise DeepformError(
                f"the release for {each} is being replaced: wait, or finish it with `deepform run`"
            )
    return years


@contextmanager
def _local_files(
    store: Store, years: list[str], names: Collection[str]
) -> Iterator[dict[str, list[str]]]:
    """Gives each table's Parquet files. Those on S3 are downloaded while they are needed."""
    keys = {name: [f"{FOLDER}/{year}/{name}.parquet" for year in years] for name in names}
    with tempfile.TemporaryDirectory() as scratch:
        disk = store if isinstance(store, DiskStore) else DiskStore(Path(scratch))
        for key in (key for each in keys.values() for key in each):
            if not store.exists(key):
                raise DeepformError(f"{store.location(key)} is missing: run `deepform run`")
            if disk is not store:
                disk.put(key, store.get(key))
        yield {name: [*map(disk.location, each)] for name, each in keys.items()}
