import pyarrow as pa
import pytest
from pyarrow import parquet

from deepform_dagster.errors import DeepformError
from deepform_dagster.tables import read, read_rows, read_table

CLEAN = 'id,sponsor\n007,"Peña, Zoë"\n012,\n'
ROWS = [{"id": "007", "sponsor": "Peña, Zoë"}, {"id": "012", "sponsor": None}]


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return save


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "id;sponsor\n007;Peña, Zoë\n012;\n",
        "sep=;\nid;sponsor\n007;Peña, Zoë\n012;\n",
        "id\tsponsor\n007\tPeña, Zoë\n012\n",
        'Sponsors, by id, for 2020\n\n ID , Sponsor \n007, "Peña, Zoë"\n,\n012,\n\n',
        ',id,sponsor,,\n,007,"Peña, Zoë",,\n,012,,,\n',
        'id,sponsor\n007,"Peña, Zoë"\nid,sponsor\n012,',
    ],
)
def test_a_table_saved_another_way_reads_the_same(saved, contents):
    assert read_table(saved(contents), ["id", "sponsor"]).to_pylist() == ROWS


def test_columns_that_were_not_asked_for_keep_their_names(saved):
    table = read_table(saved("Advertiser Name,Paid $\nA,1\n"), ["advertiser_name"])
    assert table.column_names == ["advertiser_name", "Paid $"]


def test_a_repeated_heading_that_was_not_asked_for_loses_no_column(saved):
    table = read_table(saved("id,name,name\n1,A,B\n"), ["id"])
    assert table.to_pylist() == [{"id": "1", "name": "A", "name_2": "B"}]


def test_a_single_column_is_a_table(saved):
    assert read_table(saved("name\nA; B\nC\n"), ["name"])["name"].to_pylist() == ["A; B", "C"]


def test_json_tells_null_from_left_out(saved):
    path = saved('{"id": 7, "Pages": [1, 2], "x": null}\n\n{"id": "08"}\n', "table.jsonl")
    assert read_rows(path, optional=["pages"]) == [
        {"id": "7", "pages": "[1, 2]", "x": None},
        {"id": "08"},
    ]


def test_parquet_ids_stored_as_floats_lose_their_point(tmp_path):
    parquet.write_table(pa.table({"id": [507337.0, None]}), tmp_path / "table.parquet")
    assert read_table(tmp_path / "table.parquet")["id"].to_pylist() == ["507337", None]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.csv", "", "it is empty"),
        ("a.csv", "key,name\n1,A\n", r"no column named id \(it has: key, name\)"),
        ("a.csv", "id,name\n1,A\n2,B, Inc\n", "line 3 has more cells"),
        ("a.csv", 'id,name\n1,"A\n2,B\n', "line 2 has a quotation mark"),
        ("a.csv", "id,ID\n1,2\n", "more than one column is named id"),
        ("a.xlsx", b"PK\x03\x04\x14\x00\x00\x00", "not a text file"),
        ("a.zip", b"PK\x03\x04\x81\x00", "unzip"),
        ("a.pdf", "%PDF-1.3\n1 0 obj\n", "not a text file"),
        ("a.jsonl", "", "it is empty"),
        ("a.jsonl", '{"id": 1}\n{"id": \n', "line 3"),
        ("a.jsonl", '{"id": 1}\n5\n', "line 2 is not a JSON object"),
        ("a.parquet", "id\n1\n", "Parquet"),
    ],
)
def test_bad_input_names_its_cause(saved, caplog, name, contents, message):
    with pytest.raises(DeepformError, match=message):
        read_table(saved(contents, name), ["id"])
    assert not caplog.records


def test_a_missing_or_huge_file_is_refused(saved, tmp_path, monkeypatch):
    with pytest.raises(DeepformError, match="No such file"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(read, "MAX_BYTES", 5)
    with pytest.raises(DeepformError, match="larger than"):
        read_table(saved(CLEAN))
