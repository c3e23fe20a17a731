"""Reads CSV, TSV, Parquet and JSON Lines as people save them. Every value comes back as text."""

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.values import comparable

TextRow = dict[str, str | None]

MAX_BYTES = 2 * 1024**3
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_table(path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> pa.Table:
    """All of the file's columns, as text, with blank cells null.

    A column named in `required` or `optional` is found in any letter case, spacing or
    punctuation, and comes back under the name that was asked for.
    """
    import pyarrow.compute as pc

    if path.suffix.lower() in _JSON_SUFFIXES:
        names, rows = _read_json(path, required, optional)
        table = pa.Table.from_pylist(rows, pa.schema([(name, pa.string()) for name in names]))
    else:
        table = _read_columns(path, required, optional)
    columns = [pc.if_else(pc.equal(column, ""), None, column) for column in table.columns]
    return pa.Table.from_arrays(columns, table.column_names)


def read_rows(
    path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> list[TextRow]:
    """As `read_table`, but a blank cell is "", a null is None and a key left out stays out."""
    if path.suffix.lower() in _JSON_SUFFIXES:
        return _read_json(path, required, optional)[1]
    return list(_read_columns(path, required, optional).to_pylist())


def read_json_records(path: Path) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file, or of one JSON list, with their values as they are."""
    with _naming(path):
        return list(_json_records(decode(_contents(path))))


def read_text(path: Path) -> str:
    with _naming(path):
        return decode(_contents(path))


def _read_json(
    path: Path, required: Sequence[str], optional: Sequence[str]
) -> tuple[list[str], list[TextRow]]:
    records = read_json_records(path)
    keys = list({key: None for record in records for key in record})
    names = dict(zip(keys, _column_names(path, keys, required, optional), strict=True))
    rows = [{names[key]: _as_text(value) for key, value in row.items()} for row in records]
    return list(names.values()), rows


def _read_columns(path: Path, required: Sequence[str], optional: Sequence[str]) -> pa.Table:
    from pyarrow import parquet

    from deepform_dagster.tables.delimited import parse_delimited

    with _naming(path):
        if path.suffix.lower() == ".parquet":
            table = parquet.ParquetFile(pa.BufferReader(_contents(path))).read()
        else:
            wanted = {comparable(name) for name in (*required, *optional)}
            table = parse_delimited(decode(_contents(path)), wanted)
        columns = [_column_as_text(column) for column in table.columns]
    return pa.Table.from_arrays(
        columns, _column_names(path, table.column_names, required, optional)
    )


def _column_names(
    path: Path, header: list[str], required: Sequence[str], optional: Sequence[str]
) -> list[str]:
    wanted = {comparable(name): name for name in (*optional, *required)}
    names: list[str] = []
    for number, heading in enumerate(header, start=1):
        name = wanted.get(comparable(heading), heading) or f"column_{number}"
        if name in names and comparable(heading) in wanted:
            raise DeepformError(f"In {path}, more than one column is named {name}")
        while name in names:  # The FEC's own exports repeat a heading.
            name += "_2"
        names.append(name)
    if missing := [name for name in required if name not in names]:
        found = ", ".join(names)[:300] or "none"
        raise DeepformError(f"{path} has no column named {', '.join(missing)} (it has: {found})")
    return names


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeepformError(f"Cannot read {path}: {error.strerror or error}") from error
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise DeepformError(f"Cannot read {path}: it is not JSON at {place}") from error
    except (ValueError, RecursionError, pa.ArrowException) as error:
        raise DeepformError(f"Cannot read {path}: {error}") from error


def _contents(path: Path) -> bytes:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (`~a.csv` is no user)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 1024**3} GB")
    if data := path.read_bytes():
        return data
    raise ValueError("it is empty")


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text or text.startswith("%PDF"):
        raise ValueError("it is not a text file; unzip an archive, or save a spreadsheet as CSV")
    return text


def _json_records(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(parse_float=lambda text: _tidy_number(float(text)))
    next_value = re.compile(r"\S")
    position = 0
    while start := next_value.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                line = text.count("\n", 0, start.start()) + 1
                raise ValueError(f"line {line} is not a JSON object")
            yield record


def _column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Writes a column as text. Arrow would use an exponent, and cannot write a list."""
    if pa.types.is_floating(column.type) or pa.types.is_nested(column.type):
        return pa.chunked_array([list(map(_as_text, column.to_pylist()))], pa.string())
    return column.cast(pa.string())


def _as_text(value: object) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and math.isnan(value):  # how pandas writes null
        return None
    if isinstance(value, float):
        return str(_tidy_number(value))
    return None if value is None else str(value)


def _tidy_number(number: float) -> float:
    """Drops the `.0` that pandas gives whole numbers in a column with gaps."""
    return int(number) if number.is_integer() else number
