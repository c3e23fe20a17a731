import duckdb
import pyarrow as pa
import pytest

from deepform_dagster import cli


def fill_duckdb():
    with duckdb.connect(config={"memory_limit": "1MB", "temp_directory": ""}) as database:
        database.sql("select list(range) from range(10_000_000)").fetchall()


@pytest.mark.parametrize(
    "fill", [lambda: bytes(2**62), lambda: pa.allocate_buffer(2**62), fill_duckdb]
)
def test_too_little_memory_is_one_line(fill, monkeypatch):
    monkeypatch.setattr(cli, "app", fill)
    with pytest.raises(SystemExit, match=r"^deepform: out of memory: [^\n]*$"):
        cli.main()


def test_a_fault_of_ours_keeps_its_traceback(monkeypatch):
    monkeypatch.setattr(cli, "app", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cli.main()
