import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa

from deepform_dagster.tables import workbook


def written(tables):
    file = io.BytesIO()
    workbook.write_workbook(tables, file)
    return file


def test_text_stays_text_and_other_values_keep_their_types():
    texts = ["007123", '=HYPERLINK("x")', "Peña <&> Müller", " 1E5 ", None]
    rows = pa.table({
        "text": texts,
        "amount": pa.array([Decimal("-1325.50"), None, 0, 1, 2], pa.decimal128(18, 2)),
        "week": [date(2020, 10, 5), None, None, None, None],
        "is_estimate": [True, False, None, None, None],
    })  # fmt: skip
    sheet = openpyxl.load_workbook(written({"buys": rows}))["buys"]
    assert [cell.value for cell in sheet["A"]] == ["text", *texts]
    assert {cell.data_type for cell in sheet["A"][:5]} == {"s"}
    assert [cell.value for cell in sheet[2]][1:] == [-1325.5, datetime(2020, 10, 5), True]
    assert [cell.value for cell in sheet[3]][1:] == [None, None, False]


def test_a_table_too_long_for_a_sheet_goes_on_in_others(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    tables = {"buys": pa.table({"n": range(5)}), "sponsors": pa.table({"n": pa.array([], "int64")})}
    book = openpyxl.load_workbook(written(tables), read_only=True)
    assert book.sheetnames == ["buys 1 of 3", "buys 2 of 3", "buys 3 of 3", "sponsors"]
    assert [n for sheet in book for (n,) in sheet.values if n != "n"] == [0, 1, 2, 3, 4]


def test_the_same_rows_give_the_same_bytes():
    tables = {"buys": pa.table({"note": ["a\x07b"]})}
    assert written(tables).getvalue() == written(tables).getvalue()
    assert openpyxl.load_workbook(written(tables))["buys"]["A2"].value == "a b"
