"""Writes a table as CSV, Parquet, JSON Lines or an Excel workbook."""

import io
import json
import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from deepform_dagster.errors import DeepformError

# What a spreadsheet would run as a formula. Apostrophes in front count too, so that the reader
# can always take one off again.
FORMULA = r"^'*[=+\-@\t\r]"
NEGATIVE_NUMBER = r"^-\$?[0-9][0-9,.]*$"
EXTENSIONS = (".csv", ".parquet", ".jsonl", ".xlsx")
_BATCH_ROWS = 20_000


def write_table(rows: pa.Table | pa.RecordBatchReader, path: Path) -> None:
    """Writes the rows in the format of the extension. The file appears whole or not at all."""
    check_writable(path)
    with replacing(path) as file:
        _write(rows, path.suffix.lower(), file)


def table_bytes(table: pa.Table, extension: str) -> bytes:
    """The contents that `write_table` gives a file with this extension, such as `.csv`."""
    file = io.BytesIO()
    _write(table, extension, file)
    return file.getvalue()


def check_writable(
    path: Path, others: Iterable[Path | None] = (), extensions: Collection[str] = EXTENSIONS
) -> None:
    """Lets a command refuse a bad name before it starts on long work.

    `others` are the command's other files. With no `extensions`, any name will do.
    """
    with _naming(path):
        target = _real(path)
        folder = next(each for each in (*target.parents, target) if each.exists())
        if target.is_dir():
            raise OSError("it is a folder")
        if extensions and path.suffix.lower() not in extensions:
            raise OSError(f"the name must end in {', '.join(extensions)}")
        if target in map(_real, filter(None, others)):
            raise OSError("the command already uses the same file; choose another name")
        if not folder.is_dir():
            raise OSError(f"{folder} is not a folder")
        for each in (folder, target):
            if each.exists() and not os.access(each, os.W_OK):
                raise OSError(f"{each} is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place and permissions of `path` once the block has ended well."""
    target = _real(path)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                with suppress(FileNotFoundError):
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _real(path: Path) -> Path:
    """Resolves a path, and the `~` that a shell leaves in `--output=~/a.csv`."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (`~a.csv` is no user)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeepformError(f"Cannot write {path}: {error.strerror or error}") from error


def _write(rows: pa.Table | pa.RecordBatchReader, extension: str, file: BinaryIO) -> None:
    parts = [rows] if isinstance(rows, pa.Table) else (pa.table(batch) for batch in rows)
    _WRITERS[extension](rows.schema, parts, file)


def _write_csv(schema: pa.Schema, parts: Iterable[pa.Table], file: BinaryIO) -> None:
    from pyarrow import csv

    names = ["'" + name if re.match(FORMULA, name) else name for name in schema.names]
    with csv.CSVWriter(file, pa.schema(zip(names, schema.types, strict=True))) as writer:
        for part in parts:
            writer.write(pa.Table.from_arrays(list(map(_as_plain_text, part.columns)), names))


def _as_plain_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    import pyarrow.compute as pc

    if column.type not in (pa.string(), pa.large_string()):
        return column
    is_formula = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, NEGATIVE_NUMBER)
    )
    return pc.if_else(is_formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _write_parquet(schema: pa.Schema, parts: Iterable[pa.Table], file: BinaryIO) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for part in parts:
            writer.write_table(part)


def _write_jsonl(schema: pa.Schema, parts: Iterable[pa.Table], file: BinaryIO) -> None:
    """Writes a line for each row. Amounts are text, which keeps their cents exact."""
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for batch in (batch for part in parts for batch in part.to_batches(_BATCH_ROWS)):
        file.write("".join(encode(row) + "\n" for row in batch.to_pylist()).encode())


def _write_xlsx(schema: pa.Schema, parts: Iterable[pa.Table], file: BinaryIO) -> None:
    from deepform_dagster.tables.workbook import write_workbook

    write_workbook({"rows": pa.concat_tables([schema.empty_table(), *parts])}, file)


_WRITERS = dict(
    zip(EXTENSIONS, (_write_csv, _write_parquet, _write_jsonl, _write_xlsx), strict=True)
)
