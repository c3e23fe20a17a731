import csv
import io
import json
import os
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables import check_writable, read_table, table_bytes, write_table

TABLE = pa.table({"id": ["007"], "day": [date(2020, 3, 1)], "amount": [Decimal("-76.50")]})
CELLS = st.text("'=+-@\"\n,;\t|éÃ©€ a1.", min_size=1, max_size=8).map(str.strip).filter(bool)


def test_each_format_keeps_zeros_dates_and_cents(tmp_path):
    for name in ("a.csv", "a.PARQUET", "a.jsonl"):
        write_table(TABLE, tmp_path / "new" / name)
        assert read_table(tmp_path / "new" / name).to_pylist() == [
            {"id": "007", "day": "2020-03-01", "amount": "-76.50"}
        ]
    assert parquet.read_table(tmp_path / "new" / "a.PARQUET") == TABLE
    assert json.loads(table_bytes(TABLE, ".jsonl"))["amount"] == "-76.50"


def test_a_spreadsheet_sees_text_where_there_was_a_formula():
    table = pa.table({"=name": ["=SUM(A1)", "+1", "@x", "-2+3", "\t=1", "-76.50", "A=B"]})
    cells = [row[0] for row in csv.reader(io.StringIO(table_bytes(table, ".csv").decode()))]
    assert cells == ["'=name", "'=SUM(A1)", "'+1", "'@x", "'-2+3", "'\t=1", "-76.50", "A=B"]


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    table = pa.Table.from_pylist([{"first": first, "second": second} for first, second in rows])
    for name in ("a.csv", "a.jsonl"):
        path = tmp_path_factory.getbasetemp() / name
        write_table(table, path)
        assert read_table(path, ["first", "second"]) == table


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_table(TABLE, tmp_path / "a.csv")
    with pytest.raises(pa.ArrowException):
        write_table(pa.table({"nested": [[1]]}), tmp_path / "a.csv")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [table_bytes(TABLE, ".csv")]


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.jsonl"])
@pytest.mark.parametrize("copies", [0, 3])
def test_rows_can_come_in_batches(tmp_path, name, copies):
    batches = pa.RecordBatchReader.from_batches(TABLE.schema, TABLE.to_batches() * copies)
    write_table(batches, tmp_path / name)
    if copies or name != "a.jsonl":  # which has no header
        assert read_table(tmp_path / name)["id"].to_pylist() == ["007"] * copies


def test_a_file_that_is_replaced_keeps_its_links_and_permissions(tmp_path, monkeypatch):
    (tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("private.csv")
    monkeypatch.setenv("HOME", str(tmp_path))
    write_table(TABLE, Path("~/link.csv"))
    assert read_table(Path("~/private.csv")).num_rows == 1
    assert (tmp_path / "private.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.docx", "must end in .csv"),
        ("folder.csv", "it is a folder"),
        ("input.csv/new/a.csv", "input.csv is not a folder"),
        ("link.csv", "already uses the same file"),
        ("locked/new/a.csv", "locked is read-only"),
        ("locked.csv", "locked.csv is read-only"),
        ("x" * 300 + ".csv", "too long"),
    ],
)
def test_a_bad_destination_is_refused_before_any_work(tmp_path, monkeypatch, name, cause):
    for file in ("input.csv", "locked.csv"):
        (tmp_path / file).touch()
    for folder in ("folder.csv", "locked"):
        (tmp_path / folder).mkdir()
    (tmp_path / "link.csv").symlink_to("input.csv")
    # Permissions do not bind root, under which the tests may run.
    monkeypatch.setattr(os, "access", lambda path, mode: path.stem != "locked")
    with pytest.raises(DeepformError, match=cause):
        check_writable(tmp_path / name, [None, tmp_path / "input.csv"])
