import os
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.sources.fcc.api import PAGE_SIZE
from deepform_dagster.sources.fcc.probe import probe
from deepform_dagster.sources.fcc.times import eastern_day
from deepform_dagster.sources.source import SourceError

PDF = b"%PDF-1.4\n%%EOF\n"
RECENTLY = f"{eastern_day(datetime.now(UTC)) - timedelta(days=2)}T12:00"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


def doctor(home, *options, **environment):
    with patch.dict(os.environ, {"DEEPFORM_HOME": str(home)} | environment):
        result = CliRunner().invoke(app, ["doctor", *options])
    lines = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
    return result.exit_code, {name: (mark, finding) for mark, name, finding in lines}


def test_all_is_well(fcc, home):
    fcc.upload(PDF, RECENTLY)
    exit_code, findings = doctor(home)
    assert [mark for mark, _ in findings.values()] == ["ok"] * 5
    assert "KAAA-TV" in findings["FCC"][1]
    assert exit_code == 0


def test_each_fault_is_named_and_hides_no_other(fcc, home, tmp_path):
    fcc.fail("history", 403)
    (tmp_path / "a-file").touch()
    exit_code, findings = doctor(home, PATH="", DEEPFORM_LAKE=str(tmp_path / "a-file"))
    assert [name for name, (mark, _) in findings.items() if mark == "ok"] == ["Registry"]
    assert "install Tesseract" in findings["Tesseract"][1]
    assert "a-file" in findings["Storage"][1]
    assert "refused us" in findings["FCC"][1]
    assert exit_code == 1


@pytest.mark.parametrize(
    "endpoint", ["download", "folder/path", "folder/id", "file/id", "search", "tv/fac", "cable"]
)
def test_every_endpoint_that_the_source_uses_is_tried(fcc, tmp_path, endpoint):
    fcc.upload(PDF, RECENTLY)
    fcc.fail(endpoint, 503)
    with pytest.raises(SourceError, match=f"503 from .*{endpoint}"):
        probe(tmp_path)


@pytest.mark.parametrize("uploads", [1, 3])
def test_a_feed_that_ignores_offset_fails(fcc, tmp_path, uploads):
    for _ in range(uploads):
        fcc.upload(PDF, RECENTLY)
    fcc.ignores_offset = True
    with pytest.raises(SourceError, match="ignores `offset`"):
        probe(tmp_path)


def test_a_feed_whose_newest_events_are_all_cable_passes(fcc, tmp_path):
    fcc.upload(PDF, RECENTLY)
    for _ in range(PAGE_SIZE):
        fcc.upload(PDF, RECENTLY, station="Cable")
    assert "002460" in probe(tmp_path)


def test_an_upload_that_was_since_withdrawn_is_passed_over(fcc, tmp_path):
    fcc.upload(PDF, RECENTLY)
    fcc.fail(fcc.upload(PDF, RECENTLY).download_id, 401)
    assert "a PDF of" in probe(tmp_path)


def test_a_years_folder_is_tried(fcc, tmp_path):
    fcc.upload(PDF, RECENTLY)
    fcc.fail("Files%2F2020", (200, {}, b'{"status": "success", "folder": []}'))
    with pytest.raises(SourceError, match="nothing in Political Files/2020 of KAAA-TV"):
        probe(tmp_path)


def test_the_fcc_can_be_left_alone(fcc, home):
    assert doctor(home, "--no-fcc")[0] == 0
    assert fcc.requests == []
