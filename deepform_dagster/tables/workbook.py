"""Writes tables as an Excel workbook, in which text stays text and no table is ever cut.

XlsxWriter makes the workbook and its headings. The rows are added as XML that Arrow builds a
column at a time, since a call for each cell would take minutes on an election's tables.
"""

import io
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

MOST_ROWS = 1_048_575  # in one of Excel's sheets, below the heading
MOST_CHARACTERS = 32_767  # in one of its cells
_BATCH_ROWS = 10_000
_DAYS_BEFORE_1970 = 25_569  # as Excel counts them
_NUMBER_FORMATS = {"money": "#,##0.00", "date": "yyyy-mm-dd", "time": "yyyy-mm-dd hh:mm"}
_ESCAPES = (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;"))


def write_workbook(tables: Mapping[str, pa.Table], file: BinaryIO) -> None:
    """Gives each table a sheet. One that is too long for a sheet goes on in further sheets."""
    sheets = {
        (
            f"{name} {start // MOST_ROWS + 1} of {-(-len(rows) // MOST_ROWS)}"
            if len(rows) > MOST_ROWS
            else name
        ): rows[start : start + MOST_ROWS]
        for name, rows in tables.items()
        for start in range(0, max(len(rows), 1), MOST_ROWS)
    }
    empty, styles = _with_headings(sheets)
    parts = {f"xl/worksheets/sheet{n}.xml": rows for n, rows in enumerate(sheets.values(), 1)}
    with (
        zipfile.ZipFile(empty) as source,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            before, end, after = source.read(name).partition(b"</sheetData>")
            # Opened by name, an entry has a fixed date, so the same rows give the same bytes.
            with target.open(name, "w") as part:
                if name in parts:  # a reader would trust the stated size, which is of the headings
                    head, _, rest = before.partition(b"<dimension ")
                    before = head + rest.partition(b"/>")[2]
                part.write(before)
                part.writelines(_row_xml(parts[name], styles) if name in parts else ())
                part.write(end + after)


def _with_headings(sheets: Mapping[str, pa.Table]) -> tuple[io.BytesIO, dict[str, int]]:
    """Makes the workbook without its rows, and finds the number of each cell style."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2020, 1, 1)})
        bold = book.add_format({"bold": True})
        formats = {name: book.add_format({"num_format": f}) for name, f in _NUMBER_FORMATS.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, field in enumerate(rows.schema):
                longest = max((len(str(v)) for v in rows[index][:200].to_pylist()), default=0)
                width = min(max(longest, len(field.name)) + 4, 44)
                sheet.set_column(index, index, width, formats.get(_style_of(field.type)))
                sheet.write_string(0, index, field.name, bold)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(rows), rows.num_columns - 1)
    return file, {name: style.xf_index for name, style in formats.items()}


def _style_of(column_type: pa.DataType) -> str:
    if pa.types.is_decimal(column_type):
        return "money" if column_type.scale else ""
    if pa.types.is_timestamp(column_type):
        return "time"
    return "date" if pa.types.is_date(column_type) else ""


def _row_xml(rows: pa.Table, styles: Mapping[str, int]) -> Iterator[bytes]:
    for batch in rows.to_batches(_BATCH_ROWS):
        cells = [pc.fill_null(_cell_xml(column, styles), "<c/>") for column in batch.columns]
        yield "".join(_joined("<row>", *cells, "</row>").to_pylist()).encode()


def _cell_xml(column: pa.Array, styles: Mapping[str, int]) -> pa.Array:
    kind, style = column.type, _style_of(column.type)
    if pa.types.is_boolean(kind):
        return _joined('<c t="b"><v>', column.cast(pa.int8()).cast(pa.string()), "</v></c>")
    if style in ("date", "time"):
        seconds = column.cast(pa.timestamp("s"), safe=False).cast(pa.int64())
        column = pc.add(pc.divide(seconds, 86_400.0), _DAYS_BEFORE_1970)
    elif pa.types.is_floating(kind):
        column = pc.if_else(pc.is_finite(column), column, None)
    elif not (pa.types.is_integer(kind) or pa.types.is_decimal(kind)):
        return _joined(
            '<c t="inlineStr"><is><t xml:space="preserve">', _text(column), "</t></is></c>"
        )
    return _joined(
        f'<c s="{styles[style]}"><v>' if style else "<c><v>", column.cast(pa.string()), "</v></c>"
    )


def _text(column: pa.Array) -> pa.Array:
    """Escapes text for XML. A cell that Excel could not hold says where the rest is."""
    text, note = column.cast(pa.string()), " [too long for Excel: the CSV file has the rest]"
    shortened = _joined(pc.utf8_slice_codeunits(text, 0, MOST_CHARACTERS // 2), note)
    text = pc.if_else(pc.greater(pc.utf8_length(text), MOST_CHARACTERS), shortened, text)
    text = pc.replace_substring_regex(text, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")  # Excel's escape
    for character, escape in _ESCAPES:
        text = pc.replace_substring(text, character, escape)
    return pc.replace_substring_regex(text, r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", " ")


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
