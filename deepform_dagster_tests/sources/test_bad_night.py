"""The FCC source and the pipeline together."""

from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.pipeline.listing import today
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.sources.fcc.connection import ATTEMPTS
from deepform_dagster.sources.source import BlockedError

PDFS = [render(random_buy(1_000_000 + number, year=2020)).pdf for number in range(6)]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))
    monkeypatch.setenv("DEEPFORM_JOBS", "1")
    return tmp_path


def deepform(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def released(home, column):
    rows = pq.read_table(home / "release" / "2020" / "documents.parquet").to_pylist()
    return {row["file_id"]: row[column] for row in rows}


def test_a_bad_night_loses_no_file_and_downloads_none_twice(fcc, home):
    day = today() - timedelta(days=2)
    uploads = [fcc.upload(pdf, f"{day}T10:0{number}") for number, pdf in enumerate(PDFS)]
    word = fcc.upload(b"PK", f"{day}T11:00", extension="docx")
    fcc.fail("history", 503, "cut_off", "html")
    fcc.fail(uploads[0].download_id, 503, "cut_off", "short", "html")
    for upload, fault in zip(uploads[1:4], (503, "short", "html"), strict=True):
        fcc.fail(upload.download_id, *[fault] * ATTEMPTS)

    deepform("run", "fcc")
    failed = {file_id for file_id, error in released(home, "error").items() if error}
    assert failed == {upload.file_id for upload in [*uploads[1:4], word]}

    next_day = f"{day + timedelta(days=1)}T09:00"
    fcc.change(uploads[0], "rename", next_day, name="Revised order")
    fcc.change(uploads[4], "move", next_day, folder="Political Files/2020/State/Pat Doe")
    fcc.change(uploads[5], "delete", next_day)
    deepform("run", "fcc")

    assert fcc.downloads == {upload.download_id: 1 for upload in uploads}
    hashes = released(home, "sha256")
    assert [Lake.at(home).get_pdf(hashes[upload.file_id]) for upload in uploads] == PDFS
    assert [file_id for file_id, error in released(home, "error").items() if error] == [
        word.file_id
    ]
    withdrawn = [file_id for file_id, flag in released(home, "is_withdrawn").items() if flag]
    assert withdrawn == [uploads[5].file_id]


def test_a_backfill_that_is_blocked_stops_and_later_goes_on(fcc, home):
    uploads = [fcc.upload(pdf, "2020-10-01T10:00") for pdf in PDFS[:3]]
    fcc.fail("/download/", None, 403)
    with pytest.raises(BlockedError):
        deepform("backfill", "--year", "2020", "--station", "KAAA")
    assert len(fcc.asked("/download/")) == 2

    deepform("backfill", "--year", "2020", "--station", "KAAA")
    assert fcc.downloads == {upload.download_id: 1 for upload in uploads}
    assert set(released(home, "sha256").values()) == set(map(sha256_of, PDFS[:3]))
