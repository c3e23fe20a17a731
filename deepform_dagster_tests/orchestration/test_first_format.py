"""Every later version must open, whole, a home that the first release wrote."""

import json
import tarfile
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from deepform_dagster import load
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import corrections, reading, settings, training
from deepform_dagster.pipeline.corrections.overlay import bases, load_files
from deepform_dagster.pipeline.corrections.reviews import section_of
from deepform_dagster.pipeline.current import current
from deepform_dagster.schema.doubts import doubt_columns, doubts_in
from deepform_dagster_tests.orchestration.test_commands import deepform
from deepform_dagster_tests.pipeline.helpers import folder_with

ARCHIVE = Path(__file__).with_name("home-format-1.tar.xz")
KEPT = ["buy_id", "sponsor_id", "model_version"]


@pytest.fixture
def old_home(home):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(home, filter="data")
    assert (home / "release/2020").is_symlink()
    return home


def documents_in(home):
    tables = map(pq.read_table, home.glob("release/[!.]*/documents.parquet"))
    return {(row["file_id"], row["first_page"]): row for t in tables for row in t.to_pylist()}


def test_its_lake_opens_before_any_run(old_home):
    (old_home / "release/2020/notes.txt").write_text("mine")
    lake = Lake.at(old_home)
    assert sorted(path.name for path in (old_home / "release").iterdir()) == [
        "2016",
        "2020",
        "unknown",
    ]
    assert not (old_home / "release/2020").is_symlink()
    assert (old_home / "release/2020/notes.txt").read_text() == "mine"
    assert json.loads((old_home / "lake/format.json").read_text()) == {"version": 2}

    now = current(lake)
    rows = now.documents.to_pylist() + bases(lake).read().to_pylist()
    assert sum(bool(row["doubts"]) for row in rows) > 4
    for row in rows:
        assert row["needs_review"] == doubt_columns(doubts_in(row["doubts"]))["needs_review"]
    assert sum(map(len, now.line_items)) > 0
    hashes = {row["file_id"]: row["sha256"] for row in now.documents.to_pylist()}
    [file] = load_files(lake, corrections.table(lake).read(), [hashes["order-2"]]).values()
    assert file.review.is_accepted(section_of(file.documents[0]))
    assert reading.load_pages(lake, hashes["order-1"])[0].words
    assert {"order-1", "order-2", "fenmere-wzjq-bundle"} <= {
        each.label.file_id for each in training.training_examples(lake)
    }


def test_its_releases_can_be_queried_before_any_run(old_home):
    assert len(load("documents")) == len(documents_in(old_home))


def test_a_released_file_that_was_edited_is_set_aside(old_home, tmp_path):
    (old_home / "release/2020/buys.csv").write_text("my notes")
    deepform("run", folder_with(tmp_path / "in", 3))
    assert [path.read_text() for path in old_home.glob("replaced/*/*")] == ["my notes"]


def test_an_interrupted_upgrade_is_finished(old_home):
    link = old_home / "release/2020"
    link.resolve().rename(old_home / "release/.versions/2020/linked")
    Lake.at(old_home)
    assert (link / "buys.csv").is_file() and not link.is_symlink()


def test_a_run_keeps_its_ids_its_corrections_and_its_champion(old_home, tmp_path):
    before = documents_in(old_home)
    deepform("run", folder_with(tmp_path / "in", 3))
    after = documents_in(old_home)
    for place, row in before.items():
        assert [after[place][name] for name in KEPT] == [row[name] for name in KEPT]
    champion = settings.open_registry().champion()
    assert (champion.number, champion.model_version) == (2, after["order-3", 1]["model_version"])
    assert after["order-1", 1]["gross_amount"] == Decimal("1234.56")
    assert after["order-2", 1]["sponsor"] == "Friends of Roe"
    assert not after["order-2", 1]["needs_review"]
    assert (old_home / "release/2020/stations.csv").is_file()
    assert not (old_home / "replaced").exists()
