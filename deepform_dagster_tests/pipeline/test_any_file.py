"""PDFs under other names, ZIPs and files of other kinds, from every source."""

import shutil
from datetime import timedelta

import boto3
import pytest

import deepform_dagster
from deepform_dagster.pipeline import forgetting
from deepform_dagster.pipeline.current import current, current_files
from deepform_dagster_tests.pipeline.helpers import DAY, filing, ingest, unfinished_days
from deepform_dagster_tests.sources.helpers import zipped


@pytest.fixture(scope="module")
def files():
    inner = {"x/first.pdf": filing(1).pdf, "photo.jpg": b"\xff\xd8\xff", ".DS_Store": b""}
    return {
        "second.aspx": filing(2).pdf,
        "all.zip": zipped(inner | {"more.zip": zipped({"../third": filing(3).pdf})}),
        "rates.xlsx": zipped({"[Content_Types].xml": b""}),
    }


@pytest.fixture
def folder(tmp_path, files):
    (tmp_path / "in").mkdir()
    for name, content in files.items():
        (tmp_path / "in" / name).write_bytes(content)
    return tmp_path / "in"


def assert_all_are_accounted_for(lake):
    names = {row["file_id"]: row["file_name"] for row in current_files(lake).to_pylist()}
    rows = {names[row["file_id"]]: row for row in current(lake).documents.to_pylist()}
    for number, name in enumerate(["first.pdf", "second.aspx", "third"], start=1):
        assert rows.pop(name)["gross_amount"] == filing(number).label.values["gross_amount"]
    assert rows.keys() == {"photo.jpg", "rates.xlsx"}
    assert all(row["error"].startswith("not a PDF") for row in rows.values())
    assert (len(names), unfinished_days(lake)) == (5, [])


def test_a_folder_gives_the_same_in_a_run_as_in_extract(lake, folder):
    ingest(lake, folder)
    assert_all_are_accounted_for(lake)
    assert ingest(lake, folder).fetched == 0

    columns = ["file_id", "source", "error", "gross_amount"]
    extracted = deepform_dagster.extract(folder, jobs=1)[columns]
    assert extracted.equals(current(lake).documents.select(columns).to_pandas())
    assert f"{folder}/all.zip/more.zip/third" in list(extracted.source)


def test_a_copied_folder_brings_no_file_twice(lake, folder, tmp_path):
    ingest(lake, folder)
    ingest(lake, shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy))
    assert_all_are_accounted_for(lake)


def test_an_s3_prefix(lake, s3, files):
    ours = {"lake/format.json": b"{}", "lake/pdfs/a.pdf": b"", "empty/": b"", "Thumbs.db": b""}
    for name, content in (files | ours).items():
        boto3.client("s3").put_object(Bucket="bucket", Key=f"in/{name}", Body=content)
    assert ingest(lake, "s3://bucket/in/all.zip").read == 2
    assert ingest(lake, "s3://bucket/in").read == 1
    assert_all_are_accounted_for(lake)


def test_the_members_of_an_upload_follow_it(lake, fcc, files):
    uploads = {
        name: fcc.upload(content, f"{DAY}T09:00", name=stem, extension=extension)
        for name, content in files.items()
        for stem, extension in [name.split(".")]
    }
    ingest(lake, "fcc")
    assert_all_are_accounted_for(lake)
    assert list(fcc.downloads.values()) == [1, 1, 1]

    def members(column):
        rows = current_files(lake).to_pylist()
        return [row[column] for row in rows if uploads["all.zip"].file_id in row["key"]]

    assert members("call_sign") == ["KAAA-TV"] * 3
    second, third = DAY + timedelta(1), DAY + timedelta(2)
    moved = fcc.change(uploads["all.zip"], "move", f"{second}", folder="Political Files/2020/State")
    ingest(lake, "fcc", second)
    assert members("category") == ["State"] * 3
    fcc.change(moved, "delete", f"{third}")
    ingest(lake, "fcc", third)
    assert members("availability") == ["withdrawn"] * 3
    assert_all_are_accounted_for(lake)


def test_a_half_copied_zip_is_read_once_it_is_whole(lake, folder, files):
    (folder / "all.zip").write_bytes(files["all.zip"][:500])
    ingest(lake, folder)
    assert "the ZIP is damaged or cut off" in current_files(lake)["error"].to_pylist()
    (folder / "all.zip").write_bytes(files["all.zip"])
    ingest(lake, folder)
    assert_all_are_accounted_for(lake)


@pytest.mark.parametrize(("name", "left"), [("first", 4), ("{}/all.zip", 2), ("{}", 0)])
def test_forgotten_members_come_back_with_their_folder(lake, folder, name, left):
    ingest(lake, folder)
    forgetting.forget(lake, forgetting.rows_named(lake, [name.format(folder)]))
    assert len(current_files(lake)) == left
    ingest(lake, folder)
    assert_all_are_accounted_for(lake)


def test_an_upload_is_read_whatever_it_is_called_or_else_named_at_once(lake, fcc):
    contents = {"doc": filing(1).pdf, "txt": b"Rates", "docx": b"PK\3\4", "jpg": b"", "xls": b""}
    uploads = {
        kind: fcc.upload(content, "2020-10-01T09:00", extension=kind)
        for kind, content in contents.items()
    }
    fcc.fail(uploads["jpg"].download_id, 401, 404)
    fcc.fail(uploads["xls"].download_id, 400, 400)
    ingest(lake, "fcc")
    errors = {row["file_id"]: row["error"] for row in current(lake).documents.to_pylist()}
    assert {kind: errors[upload.file_id] for kind, upload in uploads.items()} == {
        "doc": None,
        "txt": "not a PDF: a file of another kind",
        "docx": "not a PDF: a Word file",
        "jpg": "not a PDF: an image",
        "xls": "not a PDF: an Excel file",
    }
    assert len(fcc.asked("/download/")) == 7
