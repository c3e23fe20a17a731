"""The FCC source and the pipeline together."""

from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.orchestration import backfill
from deepform_dagster.pipeline.listing import today
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.sources.fcc.api import FccApi
from deepform_dagster.sources.fcc.connection import ATTEMPTS

PDFS = [render(random_buy(1_000_000 + number, year=2020)).pdf for number in range(6)]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))
    monkeypatch.setenv("DEEPFORM_JOBS", "1")
    return tmp_path


def deepform(*arguments, exit_code=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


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

    assert "not a PDF: a Word file (Order.docx)" in deepform("run", "fcc")
    failed = {file_id for file_id, error in released(home, "error").items() if error}
    assert failed == {upload.file_id for upload in [*uploads[1:4], word]}

    next_day = f"{day + timedelta(days=1)}T09:00"
    fcc.change(uploads[0], "rename", next_day, name="Revised order")
    fcc.change(uploads[4], "move", next_day, folder="Political Files/2020/State/Pat Doe")
    fcc.change(uploads[5], "delete", next_day)
    deepform("run", "fcc")

    assert fcc.downloads == {upload.download_id: 1 for upload in [*uploads, word]}
    hashes = released(home, "sha256")
    assert [Lake.at(home).get_pdf(hashes[upload.file_id]) for upload in uploads] == PDFS
    assert [file_id for file_id, error in released(home, "error").items() if error] == [
        word.file_id
    ]
    withdrawn = [file_id for file_id, flag in released(home, "is_withdrawn").items() if flag]
    assert withdrawn == [uploads[5].file_id]


def test_a_backfill_that_is_blocked_publishes_what_it_has_and_later_goes_on(fcc, home):
    uploads = [fcc.upload(pdf, "2020-10-01T10:00") for pdf in PDFS[:4]]
    fcc.fail("/download/", None, 403, 403)
    assert "refused us" in deepform("backfill", "--year", "2020", "--station", "KAAA", exit_code=1)
    assert len(fcc.asked("/download/")) == 3
    assert len([amount for amount in released(home, "gross_amount").values() if amount]) == 1

    deepform("backfill", "--year", "2020", "--station", "KAAA")
    assert fcc.downloads == {upload.download_id: 1 for upload in uploads}
    assert set(released(home, "sha256").values()) == set(map(sha256_of, PDFS[:4]))


def test_tv_is_published_before_cable_is_begun_and_whatever_becomes_of_it(fcc, home, monkeypatch):
    early = fcc.upload(PDFS[0], "2019-12-20T10:00", folder="Political Files/2019/Federal")
    late = fcc.upload(PDFS[1], "2021-01-12T10:00", folder="Political Files/2021", station="WBBB")
    cable = fcc.upload(PDFS[2], "2020-10-01T10:00", station="Cable")
    ask, published = FccApi.cable_systems, []

    def note_what_is_published(api):
        published.append(set(released(home, "sha256")))
        return ask(api)

    monkeypatch.setattr(FccApi, "cable_systems", note_what_is_published)
    fcc.fail("cable/getall", *[503] * ATTEMPTS)
    output = deepform("backfill", "--year", "2020", exit_code=1)
    assert published == [{early.file_id, late.file_id}]
    assert "TV: 3 of 3 stations. New files in this run: 2. Done. Then CABLE." in output
    assert "could not list the CABLE stations" in output

    fcc.requests.clear()
    deepform("backfill", "--year", "2020")
    assert cable.file_id in released(home, "sha256")
    assert not fcc.asked("sourceService=tv")


def test_stations_that_never_list_in_full_stop_no_other_service(fcc, home, monkeypatch):
    monkeypatch.setattr(backfill, "OUTAGES_BEFORE_STOPPING", 2)
    monkeypatch.setenv("DEEPFORM_FCC_SERVICES", "tv,satellite")
    upload = fcc.upload(PDFS[0], "2020-10-01T10:00", station="DIRECTV")
    fcc.fail("sourceService=tv", *[500] * 9 * ATTEMPTS)
    output = deepform("backfill", "--year", "2020", exit_code=1)
    assert (output.count("could not walk"), "not walked: 1 more" in output) == (2, True)
    assert released(home, "service") == {upload.file_id: "DBS"}


@pytest.mark.parametrize(
    ("hours", "done", "expected"),
    [
        (0.1, 29, "too early"),
        (5.5, 100, "about 5 days"),
        (100, 2000, "about 10 hours"),
        (100, 2199, "under 2 hours"),
    ],
)
def test_the_estimate_goes_by_the_pace_so_far(hours, done, expected):
    assert expected in backfill.time_left(hours * 3600, done, 2200)
