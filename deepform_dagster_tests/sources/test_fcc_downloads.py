import subprocess
import sys
import time
from dataclasses import replace
from datetime import date
from email.utils import formatdate

import pytest

from deepform_dagster import samples
from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading import opening
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.sources.fcc import connection
from deepform_dagster.sources.fcc.connection import ATTEMPTS, retry_after_seconds
from deepform_dagster.sources.fcc.settings import FccSettings
from deepform_dagster.sources.fcc.source import FccSource
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import BlockedError, SourceError, WithheldError
from deepform_dagster_tests.sources.fcc_server import ACCESS_DENIED
from deepform_dagster_tests.sources.helpers import fetch, zipped

DAY = date(2020, 10, 1)
PDF = b"%PDF-1.4\n1 0 obj\nendobj\n%%EOF\n"
PDF_WITH_UPDATE = PDF + b"2 0 obj\n" + b"x" * 200 + b"\nendobj\n%%EOF\n"


def listed(fcc, source, content=PDF):
    fcc.upload(content, "2020-10-01T12:00")
    return source.list_files(DAY)[0]


@pytest.mark.parametrize(
    "content", [PDF, PDF_WITH_UPDATE, zipped({"a.pdf": PDF})], ids=["plain", "updated", "zip"]
)
@pytest.mark.parametrize(
    "fault", [503, 429, "cut_off", "short", "html", "drop", "redirect", (200, {})]
)
def test_a_passing_fault_is_tried_again(fcc, source, fault, content):
    row = listed(fcc, source, content)
    fcc.fail("/download/", fault, fault)
    assert fetch(source, row) == content
    assert len(fcc.asked("/download/")) == 3


def test_a_silent_server_times_out(fcc, source, tmp_path):
    row = listed(fcc, source)
    fcc.fail("/download/", "hang")
    hasty = replace(FccSettings.from_environment(), timeout_seconds=0.1)
    with pytest.raises(SourceError, match="no complete reply"):
        FccSource(hasty, tmp_path, attempts=1).open(row)


@pytest.mark.parametrize(
    ("fault", "cause"), [(503, "HTTP 503"), ("short", "cut-off"), ("html", "web page")]
)
def test_a_lasting_fault_is_left_for_a_later_run(fcc, source, fault, cause):
    row = listed(fcc, source)
    fcc.fail("/download/", *[fault] * ATTEMPTS)
    with pytest.raises(SourceError, match=cause):
        fetch(source, row)
    assert fetch(source, row) == PDF


@pytest.mark.parametrize("content", [PDF + b"\0" * 5000, b"\n" + PDF, b"GIF89a\0"])
def test_an_odd_upload_is_passed_on_for_the_reader_to_judge(fcc, source, content):
    assert fetch(source, listed(fcc, source, content)) == content


@pytest.mark.parametrize("status", [401, 404, 410])
def test_a_withheld_file_is_asked_for_once_in_a_run(fcc, source, status):
    row = listed(fcc, source)
    fcc.fail("/download/", status)
    with pytest.raises(WithheldError, match="removed or withheld"):
        fetch(source, row)
    assert len(fcc.asked("/download/")) == 1


def test_a_file_with_a_newer_download_id_is_followed(fcc, source):
    upload = fcc.upload(PDF, "2020-10-01T12:00")
    [row] = source.list_files(DAY)
    fcc.reissue(upload)
    assert fetch(source, row) == PDF


def test_a_pdf_without_its_end_mark_is_fetched_once_and_opens(fcc, source):
    content = (samples.FOLDER / "bridges-kxqw-order.pdf").read_bytes().rpartition(b"%%EOF")[0]
    assert read_pdf(fetch(source, listed(fcc, source, content)))[0].words
    assert len(fcc.asked("/download/")) == 1


@pytest.mark.parametrize("needs_extension", [False, True])
def test_a_zip_is_found_under_either_extension(fcc, source, needs_extension):
    fcc.needs_extension, content = needs_extension, zipped({"a.pdf": PDF})
    fcc.upload(content, "2020-10-01T12:00", extension="zip")
    assert fetch(source, source.list_files(DAY)[0]) == content


def test_a_huge_file_is_refused(fcc, source, monkeypatch):
    row = listed(fcc, source)
    monkeypatch.setattr(opening, "MAX_BYTES", 10)
    with pytest.raises(UnreadableFileError, match="larger than"):
        fetch(source, row)


@pytest.mark.parametrize("fault", [403, (400, {}, ACCESS_DENIED), (200, {}, ACCESS_DENIED)])
@pytest.mark.parametrize("endpoint", ["history", "facility/search", "/download/"])
def test_a_block_stops_us_at_once(fcc, source, fault, endpoint):
    fcc.fail(endpoint, fault)
    with pytest.raises(BlockedError, match="refused us"):
        fetch(source, listed(fcc, source))
    assert fcc.asked(endpoint) == fcc.requests[-1:]


def test_a_long_outage_stops_us(fcc, source, monkeypatch):
    monkeypatch.setattr(connection, "OUTAGES_BEFORE_STOPPING", 2)
    row = listed(fcc, source)
    fcc.fail("/download/", *[503] * 2 * ATTEMPTS)
    with pytest.raises(SourceError):
        fetch(source, row)
    with pytest.raises(BlockedError, match="seems to be down"):
        fetch(source, row)


def test_retry_after_is_honored(fcc, source):
    row = listed(fcc, source)
    fcc.fail("/download/", (429, {"Retry-After": "1"}))
    fetch(source, row)
    refused, repeated = fcc.asked("/download/")
    assert repeated.at - refused.at >= 1


def test_a_long_retry_after_stops_later_runs_too(fcc, source, tmp_path):
    fcc.fail("history", (503, {"Retry-After": formatdate(time.time() + 7200, usegmt=True)}))
    for run in (source, open_source("fcc", tmp_path)):
        with pytest.raises(BlockedError, match=r"next 1\d\d minutes"):
            run.list_files(DAY)
    assert len(fcc.requests) == 1


@pytest.mark.parametrize("header", ["", "soon", "-5", "Mon, 01 Jan 2001 00:00:00 GMT"])
def test_a_meaningless_retry_after_is_ignored(header):
    assert retry_after_seconds(header) == 0


def test_we_say_who_we_are(fcc, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_FCC_CONTACT", "desk@example.org")
    open_source("fcc", tmp_path).list_files(DAY)
    [request] = fcc.requests
    assert request.user_agent.startswith("deepform-dagster/")
    assert "desk@example.org" in request.user_agent


ASK_FIVE_TIMES = """
import datetime, pathlib, sys
from deepform_dagster.sources.opening import open_source
source = open_source("fcc", pathlib.Path(sys.argv[1]))
print(flush=True)
input()
for _ in range(5):
    source.list_files(datetime.date(2020, 10, 1))
"""


def assert_one_rate(fcc, homes, monkeypatch):
    """Starts a process in each home, and lets them all go at once."""
    interval = 0.1
    monkeypatch.setenv("DEEPFORM_FCC_INTERVAL", str(interval))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    workers = [subprocess.Popen([sys.executable, "-c", ASK_FIVE_TIMES, h], **pipes) for h in homes]
    for worker in workers:
        worker.stdout.readline()
    start = time.monotonic()
    for worker in workers:
        worker.stdin.write(b"\n")
    assert [worker.wait(60) for worker in workers] == [0] * len(homes)
    arrivals = sorted(request.at - start for request in fcc.requests)
    assert len(arrivals) == 5 * len(homes)
    assert all(arrival >= 0.98 * turn * interval for turn, arrival in enumerate(arrivals))


def test_processes_share_one_rate(fcc, tmp_path, monkeypatch):
    assert_one_rate(fcc, [tmp_path] * 3, monkeypatch)
