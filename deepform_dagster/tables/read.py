"""Reads CSV, TSV, Parquet and JSON Lines as people save them. Every value comes back as text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables.write import FORMULA
from deepform_dagster.values import comparable

TextRow = dict[str, str | None]

MAX_BYTES = 2 * 1024**3
_DELIMITERS = ",\t;|"
_TITLE_ROWS = 30  # how far down the header is looked for
_ESCAPED_FORMULA = re.compile(FORMULA.replace("^", "^'"))


def read_table(path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()) -> pa.Table:
    """All of the file's columns, as text, with blank cells null.

    A column named in `required` or `optional` is found in any letter case, spacing or
    punctuation, and comes back under the name that was asked for.
    """
    names, rows = _read(path, required, optional)
    return pa.table(
        {name: pa.array([row.get(name) or None for row in rows], pa.string()) for name in names}
    )


def read_rows(
    path: Path, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> list[TextRow]:
    """As `read_table`, but a blank cell is "", a null is None and a key left out stays out."""
    return _read(path, required, optional)[1]


def read_json_records(path: Path) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file, or of one JSON list, with their values as they are."""
    with _naming(path):
        return list(_json_records(_decode(_contents(path))))


def _read(
    path: Path, required: Sequence[str], optional: Sequence[str]
) -> tuple[list[str], list[TextRow]]:
    with _naming(path):
        names, rows = _parse(path, {comparable(name): name for name in (*optional, *required)})
    if missing := [name for name in required if name not in names]:
        found = ", ".join(names)[:300] or "none"
        raise DeepformError(f"{path} has no column named {', '.join(missing)} (it has: {found})")
    return names, rows


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeepformError(f"Cannot read {path}: {error.strerror or error}") from error
    except (ValueError, RecursionError, pa.ArrowException) as error:
        raise DeepformError(f"Cannot read {path}: {error}") from error


def _parse(path: Path, wanted: dict[str, str]) -> tuple[list[str], list[TextRow]]:
    if path.suffix.lower() == ".parquet":
        from pyarrow import parquet

        table = parquet.ParquetFile(pa.BufferReader(_contents(path))).read()
        return _from_records(table.column_names, table.to_pylist(), wanted)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        records = read_json_records(path)
        return _from_records(list({key: None for row in records for key in row}), records, wanted)
    return _from_delimited(_decode(_contents(path)), wanted)


def _contents(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 1024**3} GB")
    return path.read_bytes()


def _decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("it is not a text table; save it as CSV (UTF-8)")
    return text


def _json_records(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder()
    next_value = re.compile(r"\S")
    position = 0
    while start := next_value.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                line = text.count("\n", 0, start.start()) + 1
                raise ValueError(f"line {line} is not a JSON object")
            yield record


def _from_records(
    keys: list[str], records: list[dict[str, Any]], wanted: dict[str, str]
) -> tuple[list[str], list[TextRow]]:
    names = dict(zip(keys, _column_names(keys, wanted), strict=True))
    rows = [{names[key]: _as_text(value) for key, value in row.items()} for row in records]
    return list(names.values()), rows


def _as_text(value: object) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():  # an id in a column that has gaps
        return str(int(value))
    return None if value is None or value != value else str(value)  # pandas writes null as NaN


def _from_delimited(text: str, wanted: dict[str, str]) -> tuple[list[str], list[TextRow]]:
    delimiter, header_line, header = _find_header(text, wanted)
    names = _column_names(header, wanted)
    rows: list[TextRow] = []
    for line, cells in _split(text, delimiter):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(names) :]):
            raise ValueError(
                f"line {line} has more cells than the header; put quotes around values that "
                f"hold {delimiter!r}"
            )
        cells += [""] * (len(names) - len(cells))
        rows.append(dict(zip(names, cells, strict=False)))
    # Spreadsheets save the empty columns beside a table too.
    for name, heading in zip(list(names), header, strict=True):
        if not heading and not any(row[name] for row in rows):
            names.remove(name)
            for row in rows:
                del row[name]
    return names, rows


def _find_header(text: str, wanted: dict[str, str]) -> tuple[str, int, list[str]]:
    """The first row, under any delimiter, with the most wanted names, else the most cells."""

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        cells = candidate[2]
        return len({comparable(cell) for cell in cells} & wanted.keys()), sum(map(bool, cells))

    candidates = [
        (delimiter, line, cells)
        for delimiter in _DELIMITERS
        for line, cells in islice(_split(text[:100_000], delimiter, strict=False), _TITLE_ROWS)
    ]
    if not candidates:
        raise ValueError("it is empty")
    return max(candidates, key=merit)


def _split(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, [cell[1:] if _ESCAPED_FORMULA.match(cell) else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a quotation mark out of place ({error})") from error


def _column_names(header: list[str], wanted: dict[str, str]) -> list[str]:
    names = [
        wanted.get(comparable(name), name) or f"column_{number}"
        for number, name in enumerate(header, start=1)
    ]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"more than one column is named {repeated[0]}")
    return names
