"""Writes a table as CSV, Parquet or JSON Lines."""

import io
import json
import re
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from deepform_dagster.errors import DeepformError

# What a spreadsheet would run as a formula. Apostrophes in front count too, so that the reader
# can always take one off again.
FORMULA = r"^'*[=+\-@\t\r]"
NEGATIVE_NUMBER = r"^-\$?[0-9][0-9,.]*$"
_BATCH_ROWS = 20_000


def write_table(table: pa.Table, path: Path) -> None:
    """The extension picks the format. The file appears whole or not at all."""
    check_writable(path)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                _WRITERS[path.suffix.lower()](table, file)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise DeepformError(f"Cannot write {path}: {error.strerror or error}") from error


def table_bytes(table: pa.Table, extension: str) -> bytes:
    """The contents that `write_table` gives a file with this extension, such as `.csv`."""
    file = io.BytesIO()
    _WRITERS[extension](table, file)
    return file.getvalue()


def check_writable(path: Path) -> None:
    """Lets a command refuse a bad name before it starts on long work."""
    if path.is_dir():
        raise DeepformError(f"Cannot write {path}: it is a folder")
    if path.suffix.lower() not in _WRITERS:
        raise DeepformError(f"Cannot write {path}: the name must end in {', '.join(_WRITERS)}")


def _write_csv(table: pa.Table, file: BinaryIO) -> None:
    from pyarrow import csv

    names = ["'" + name if re.match(FORMULA, name) else name for name in table.column_names]
    columns = [_as_plain_text(column) for column in table.columns]
    csv.write_csv(pa.Table.from_arrays(columns, names), file)


def _as_plain_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    if column.type not in (pa.string(), pa.large_string()):
        return column
    is_formula = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, NEGATIVE_NUMBER)
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _write_parquet(table: pa.Table, file: BinaryIO) -> None:
    from pyarrow import parquet

    parquet.write_table(table, file, compression="zstd")


def _write_jsonl(table: pa.Table, file: BinaryIO) -> None:
    """Amounts are written as text, which keeps their cents exact."""
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for batch in table.to_batches(_BATCH_ROWS):
        file.write("".join(encode(row) + "\n" for row in batch.to_pylist()).encode())


_WRITERS: dict[str, Callable[[pa.Table, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".jsonl": _write_jsonl,
}
