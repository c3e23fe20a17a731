"""Parses CSV and its kin, finding the delimiter and the header."""

import csv
import io
from collections.abc import Collection, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.tables.write import FORMULA
from deepform_dagster.values import comparable

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 30  # how far down the header is looked for
_BATCH_ROWS = 5_000
_ESCAPED_FORMULA = FORMULA.replace("^", "^'")


def parse_delimited(text: str, wanted: Collection[str]) -> pa.Table:
    """Columns of trimmed text, named as in the header. `wanted` has comparable column names."""
    delimiter, header_line, header = _find_header(text, wanted)
    rows = (
        _fitted(cells, len(header), line)
        for line, cells in _split(text, delimiter)
        if line > header_line and cells != header
    )
    chunks: list[list[pa.Array]] = [[] for _ in header]
    while batch := list(islice(rows, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(_tidied(cells))
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    table = pa.Table.from_arrays(columns, _tidied(header).to_pylist())
    # Spreadsheets save the empty columns beside a table too.
    return table.select(
        [
            index
            for index, name in enumerate(table.column_names)
            if name or pc.any(pc.not_equal(columns[index], "")).as_py()
        ]
    )


def _fitted(cells: list[str], width: int, line: int) -> list[str]:
    if "".join(cells[width:]).strip():
        raise ValueError(
            f"line {line} has more cells than the header; "
            "put quotes around values that hold the delimiter"
        )
    return cells[:width] + [""] * (width - len(cells))


def _tidied(cells: Collection[str]) -> pa.Array:
    trimmed = pc.utf8_trim_whitespace(pa.array(cells, pa.string()))
    is_escaped = pc.match_substring_regex(trimmed, _ESCAPED_FORMULA)
    return pc.if_else(is_escaped, pc.utf8_slice_codeunits(trimmed, 1), trimmed)


def _find_header(text: str, wanted: Collection[str]) -> tuple[str, int, list[str]]:
    """The first row, under any delimiter, with the most wanted names, else the most cells."""

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        cells = candidate[2]
        return len(set(map(comparable, cells)).intersection(wanted)), sum(map(bool, cells))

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
    # A StringIO would hold four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a quotation mark out of place ({error})") from error
