"""Downloads that the FCC refuses."""

from datetime import timedelta

import pytest

from deepform_dagster.pipeline import download, listing, stage
from deepform_dagster.pipeline.status import listed_with_hashes
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import BlockedError
from deepform_dagster_tests.pipeline.helpers import DAY


@pytest.fixture
def fetch_all(lake, home, fcc):
    source = open_source("fcc", home)

    def fetch():
        """Each file's error, or None once it is stored."""
        listing.list_days(lake, source, [DAY])
        download.download_files(lake, listing.listed_files(lake).read(), lambda _: source)
        return listed_with_hashes(lake)["download_error"].to_pylist()

    return fetch


def upload_many(fcc, count, **facts):
    return [fcc.upload(b"%%PDF-%d %%%%EOF" % n, f"{DAY}T10:00", **facts) for n in range(count)]


def test_tv_is_fetched_before_cable(fcc, fetch_all):
    [cable], [tv] = upload_many(fcc, 1, station="Cable"), upload_many(fcc, 1)
    fetch_all()
    assert list(fcc.downloads) == [tv.download_id, cable.download_id]


@pytest.mark.parametrize("status", [401, 404])
def test_one_refusal_is_not_final(fcc, fetch_all, status):
    upload_many(fcc, 1)
    fcc.fail("/download/", status)
    assert fetch_all() == ["removed or withheld by the FCC"]
    assert fetch_all() == [None]


def test_refusals_are_believed_only_hours_apart(fcc, fetch_all, monkeypatch):
    upload_many(fcc, 1)
    fcc.fail("/download/", *[401] * 20)
    for _ in range(6):
        fetch_all()
    assert len(fcc.asked("/download/")) == stage.FAILURES_BEFORE_REST

    [other] = upload_many(fcc, 1)
    monkeypatch.setattr(stage, "FIRST_REST", timedelta())  # as if each rest were over
    for _ in range(8):
        fetch_all()
    assert len(fcc.asked(other.download_id)) == download.TRIES_BEFORE_BELIEVING


def test_forbidden_files_hold_up_no_other(fcc, fetch_all):
    uploads = upload_many(fcc, 5)
    fcc.forbidden = {upload.download_id for upload in uploads[0:4:2]}
    for _ in range(2):
        assert [bool(error) for error in fetch_all()] == [True, False, True, False, False]


def test_a_block_costs_two_requests_and_loses_nothing(fcc, fetch_all):
    uploads = upload_many(fcc, 6)
    fcc.forbidden = {upload.download_id for upload in uploads[1:]}
    with pytest.raises(BlockedError, match="refused us"):
        fetch_all()
    assert len(fcc.asked("/download/")) == 3

    fcc.forbidden = {upload.download_id for upload in uploads[1:3]}  # these two for good
    assert [bool(error) for error in fetch_all()] == [False, True, True, False, False, False]
    assert set(fcc.downloads.values()) == {1}
