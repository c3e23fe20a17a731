"""Hands the lake's PDFs to worker processes. A damaged copy fails alone, and is fetched again."""

from collections.abc import Callable, Generator, Iterable, Iterator
from datetime import UTC, datetime
from multiprocessing.reduction import ForkingPickler
from typing import Any, TypeVar

import pyarrow as pa

from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.store import DamagedError
from deepform_dagster.pipeline import download, settings
from deepform_dagster.workers import Failure, map_files

Result = TypeVar("Result")

_AT_ONCE = datetime.fromtimestamp(0, UTC)


def map_copies(
    lake: Lake,
    function: Callable[[Any], Result],
    files: Iterable[tuple[Any, ...]],
    load: Callable[[str], object] | None = None,
) -> Generator[tuple[str, Result | Failure], None, None]:
    """Calls `function` with `(sha256, pdf, *rest)` for each `(sha256, *rest)`. Yields by hash."""
    lost: dict[str, Failure] = {}

    def with_pdfs() -> Iterator[tuple[Any, ...]]:
        for sha256, *rest in files:
            try:
                yield sha256, (load or lake.get_pdf)(sha256), *rest
            except DamagedError:
                lost[sha256] = Failure("the lake's copy of it is damaged or missing")

    for file, result in map_files(function, with_pdfs(), jobs=settings.jobs()):
        yield file[0], result
    _fetch_again(lake, list(lost))
    yield from lost.items()


def _fetch_again(lake: Lake, sha256s: list[str]) -> None:
    downloads = download.STAGE.table(lake)
    rows = downloads.read({"output": sha256s}).to_pylist()
    due = {row["input"]: row | {"retry_at": _AT_ONCE} for row in rows}
    downloads.append(pa.Table.from_pylist(list(due.values()), download.STAGE.record.arrow))


def _as_stream(table: pa.Table) -> tuple[Callable[[bytes], pa.Table], tuple[bytes]]:
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return _from_stream, (stream.getvalue().to_pybytes(),)


def _from_stream(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data).read_all()


# Workers send back small, wide tables, which Arrow would pickle slowly, a buffer at a time.
ForkingPickler.register(pa.Table, _as_stream)
