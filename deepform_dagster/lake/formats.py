"""The lake's format, and the upgrade of a lake that an earlier version wrote.

A new column or table needs no new format, because shards are read with today's columns. A new
format is for stored values that must change. An upgrade can be interrupted and repeated.
"""

import json
import re
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.disk import DiskStore, locked
from deepform_dagster.lake.parquet import read_shard, write_shard
from deepform_dagster.lake.store import DamagedError, Store
from deepform_dagster.schema.doubts import Doubt, doubt_columns

FORMAT_VERSION = 2
_KEY = "lake/format.json"

_SENTENCES_OF_FORMAT_1 = {
    "unreadable_file": "the file could not be read",
    "unreadable_page": r"page (?P<detail>\d+: .*)",
    "no_text": "no text was found",
    "uncertain_kind": "its kind is uncertain",
    "uncertain_pages": "where it starts or ends is uncertain",
    "missing_pages": "pages are missing",
    "not_a_buy": "it is not an order, an invoice or a disclosure form",
    "missing": r"no (?P<field>\w+) was found",
    "uncertain": r"(?P<field>\w+) is uncertain",
}


def bring_up_to_date(store: Store) -> None:
    """Refuses a lake that a later version wrote."""
    version = _stored_version(store)
    if version > FORMAT_VERSION:
        raise DeepformError(
            f"{store.location('lake')} has format {version}, and this version of Deepform "
            f"reads up to {FORMAT_VERSION}: upgrade Deepform"
        )
    if version < FORMAT_VERSION:
        _add_doubt_codes(store)
        if isinstance(store, DiskStore):
            _replace_links(Path(store.location("release")))
        store.put(_KEY, json.dumps({"version": FORMAT_VERSION}).encode())


def _stored_version(store: Store) -> int:
    """A lake that does not say counts as the first format, whose upgrade harms no other."""
    found = store.get_tagged(_KEY)
    try:
        return int(json.loads(found[0])["version"]) if found else 1
    except (ValueError, LookupError, TypeError) as error:
        raise DeepformError(
            f"{store.location(_KEY)} is damaged: delete it, and it will be written again"
        ) from error


def _add_doubt_codes(store: Store) -> None:
    """Format 1 kept a document's doubts only as the sentences of `review_reason`."""
    for folder in ("lake/documents", "lake/reviewed_documents"):
        for key in (f"{folder}/{name}" for name in store.files(folder) if ".parquet" in name):
            try:
                rows = read_shard(store, key)
            except (DamagedError, FileNotFoundError):  # is dealt with when its rows are needed
                continue
            if "doubts" not in rows.column_names:
                reasons = pc.unique(rows["review_reason"])
                codes = pa.array(map(_doubt_codes, reasons.to_pylist()), pa.string())
                doubts = codes.take(pc.index_in(rows["review_reason"], reasons))
                write_shard(store, key, rows.append_column("doubts", doubts))


def _doubt_codes(review_reason: str | None) -> str | None:
    doubts = [
        Doubt(code, **match.groupdict())
        for sentence in (review_reason or "").split("; ")
        for code, pattern in _SENTENCES_OF_FORMAT_1.items()
        if (match := re.fullmatch(pattern, sentence, re.DOTALL))
    ]
    codes: str | None = doubt_columns(doubts)["doubts"]
    return codes


def _replace_links(releases: Path) -> None:
    """In format 1, a year's folder was a link to `.versions/<year>/<id>`."""
    versions = releases / ".versions"
    if not versions.is_dir():
        return
    with locked(releases.parent / _KEY):
        for year in versions.glob("[!.]*"):
            folder = releases / year.name
            if folder.is_symlink() and folder.resolve().parent == year.resolve():
                version = folder.resolve()
                with suppress(FileNotFoundError):  # an interrupted upgrade had come this far
                    version.rename(year / "linked")
                folder.unlink()
            if (year / "linked").is_dir() and not folder.exists():
                (year / "linked").rename(folder)
            (releases / f".{year.name}.lock").unlink(missing_ok=True)
            with suppress(OSError):  # anything else in there may be a person's, and stays
                year.rmdir()
        with suppress(OSError):
            versions.rmdir()
