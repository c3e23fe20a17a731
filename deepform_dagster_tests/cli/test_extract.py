import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import deepform_dagster
from deepform_dagster import samples
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.tables import read_rows
from deepform_dagster.workshop.labels.manifests import read_manifests
from deepform_dagster_tests.sources.helpers import zipped

DEEPFORM = Path(sys.executable).with_name("deepform")
ORDER = samples.FOLDER / "bridges-kxqw-order.pdf"


def extract(*arguments, cwd, python_options=()):
    command = [sys.executable, *python_options, DEEPFORM, "extract", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_the_python_api_reads_the_samples_as_labelled():
    table = deepform_dagster.extract(samples.FOLDER)
    assert list(table.columns) == DOCUMENTS.names
    found = table[table.is_main].set_index("file_id").astype(object)
    found = found.where(found.notna(), None)
    for label in read_manifests([samples.LABELS]):
        row = found.loc[label.file_id]
        assert [row[name] for name in FIVE_FIELDS] == [label.values[name] for name in FIVE_FIELDS]


def test_bad_files_are_error_rows_and_the_rest_is_written(tmp_path):
    shutil.copy(ORDER, tmp_path / "Órder one.PDF")
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "page.pdf").write_text("<html>Access Denied</html>")
    (tmp_path / "cut.pdf").write_bytes(ORDER.read_bytes()[:900])
    result = extract(".", "-o", "out.csv", "--line-items", "lines.jsonl", cwd=tmp_path)
    assert result.returncode == 1
    errors = {row["file_id"]: row["error"] for row in read_rows(tmp_path / "out.csv")}
    assert not errors.pop("Órder one")
    for file_id, cause in {"empty": "empty", "page": "HTML", "cut": "cut off"}.items():
        assert cause in errors[file_id]
    assert {row["file_id"] for row in read_rows(tmp_path / "lines.jsonl")} == {"Órder one"}


def test_other_files_are_counted_and_named_but_are_no_failure(tmp_path):
    (tmp_path / "orders.zip").write_bytes(zipped({"order": ORDER.read_bytes(), "scan.tif": b""}))
    (tmp_path / "out.csv").write_text('"file_id","first_page"')  # from an earlier time
    result = extract(".", "-o", "out.csv", cwd=tmp_path)
    assert result.returncode == 0
    assert "Files: 2 (0 failed, 1 not PDF). Documents: 1 " in result.stdout
    assert "orders.zip/scan.tif: not a PDF: an image" in result.stderr
    assert [row["file_id"] for row in read_rows(tmp_path / "out.csv")] == ["order", "scan.tif"]


def test_it_loads_no_heavy_library_and_keeps_no_state(tmp_path):
    result = extract(ORDER, "-o", "out.parquet", cwd=tmp_path, python_options=["-X", "importtime"])
    assert result.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"dagster", "lightgbm", "mlflow", "tensorflow", "pandas.core"})
    assert [path.name for path in tmp_path.iterdir()] == ["out.parquet"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "-o", "out.csv"], "no such file or folder"),
        (["", "-o", "out.csv"], "no such file or folder"),
        ([ORDER, "-o", "out.docx"], ".csv"),
        ([ORDER, "-o", "out.csv", "--line-items", "out.csv"], "the same file"),
    ],
)
def test_a_mistake_is_one_line_and_nothing_is_written(tmp_path, arguments, message):
    result = extract(*arguments, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert (result.returncode, message in line) == (1, True)
    assert not any(tmp_path.iterdir())
