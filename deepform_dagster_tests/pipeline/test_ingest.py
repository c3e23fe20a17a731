import os
import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from deepform_dagster import samples
from deepform_dagster.extraction.files import extract_files
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.pipeline import download, extraction, listing, reading
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.stage import text_column
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.sources.folder import find_files
from deepform_dagster.sources.opening import open_source
from deepform_dagster_tests.pipeline.helpers import (
    DAY,
    filing,
    folder_with,
    ingest,
    publish,
    released_rows,
    unfinished_days,
)

NEXT_DAY = DAY + timedelta(days=1)


def by_id(lake, name):
    return {row["file_id"]: row[name] for row in current(lake).documents.to_pylist()}


def test_the_lake_holds_what_extract_gives(lake, tmp_path):
    folder = folder_with(tmp_path / "in", 1, 2)
    shutil.copy(folder / "order-1.pdf", folder / "a copy.pdf")
    shutil.copy(samples.FOLDER / "fenmere-wzjq-bundle.pdf", folder)
    assert ingest(lake, folder).read == 3
    with find_files(folder) as files:
        documents, line_items = extract_files(files, SHIPPED_FOLDER, jobs=1)
    assert line_items.num_rows > 0
    assert current(lake).documents.drop(["corrected_fields"]).to_pylist() == documents.to_pylist()
    assert list(current(lake).line_items) == [line_items]


def test_pages_come_back_as_they_were_read(lake, tmp_path):
    ingest(lake, folder_with(tmp_path / "in", 1, 2, 3))
    stored = reading.load_pages(lake, sha256_of(filing(2).pdf))
    for page, original in zip(stored, read_pdf(filing(2).pdf), strict=True):
        assert page.words == original.words
        assert (page.boxes == original.boxes).all()


def test_only_new_files_are_worked_on_and_each_keeps_its_first_day(lake, tmp_path):
    folder = folder_with(tmp_path / "in", 1, 2)
    ingest(lake, folder)
    assert vars(ingest(lake, folder)) == {"fetched": 0, "read": 0, "extracted": 0}
    folder_with(folder, 3)
    assert vars(ingest(lake, folder, NEXT_DAY)) == {"fetched": 1, "read": 1, "extracted": 1}
    assert listing.listed_files(lake).read()["day"].to_pylist() == [DAY, DAY, NEXT_DAY]
    os.utime(folder / "order-1.pdf", (0, 0))
    assert vars(ingest(lake, folder, NEXT_DAY)) == {"fetched": 1, "read": 0, "extracted": 0}
    assert list(by_id(lake, "status")) == ["order-1", "order-2", "order-3"]
    assert current(lake).listing["filed_on"].to_pylist() == [DAY, DAY, NEXT_DAY]


def test_bad_files_become_error_rows_and_are_not_read_again(lake, tmp_path):
    folder = folder_with(tmp_path / "in", 1)
    (folder / "empty.pdf").touch()
    (folder / "cut.pdf").write_bytes(filing(2).pdf[:900])
    (folder / "page.pdf").write_text("<html>Not found</html>")
    ingest(lake, folder)
    errors = by_id(lake, "error")
    assert errors.pop("order-1") is None
    assert "empty" in errors["empty"]
    assert len(set(errors.values())) == 3
    assert ingest(lake, folder).read == 0
    assert unfinished_days(lake) == []


def test_clashing_names_get_the_same_ids_in_either_order(tmp_path):
    for name, number in (("a", 1), ("b", 2)):
        folder_with(tmp_path / name).joinpath("order.pdf").write_bytes(filing(number).pdf)
    for order in ("ab", "ba"):
        lake = Lake.at(tmp_path / order)
        for name in order:
            ingest(lake, tmp_path / name)
        assert by_id(lake, "sha256") == {
            "a/order": sha256_of(filing(1).pdf),
            "b/order": sha256_of(filing(2).pdf),
        }


def test_a_moved_folder_brings_no_new_files(lake, tmp_path):
    ingest(lake, folder_with(tmp_path / "old", 1))
    ingest(lake, (tmp_path / "old").rename(tmp_path / "new"))
    assert current(lake).documents["file_id"].to_pylist() == ["order-1"]


def test_a_name_used_again_keeps_both_files_but_not_a_half_copied_one(lake, home, tmp_path):
    path = folder_with(tmp_path / "in") / "order.pdf"
    for content in (filing(1).pdf[:900], filing(1).pdf, filing(2).pdf):
        path.write_bytes(content)
        ingest(lake, path.parent)
    first, second = sha256_of(filing(1).pdf), sha256_of(filing(2).pdf)
    assert by_id(lake, "sha256") == {"order": second, f"order~{first[:8]}": first}
    assert set(current(lake).listing["availability"].to_pylist()) == {"available"}
    doubted = [
        name for name, doubts in by_id(lake, "doubts").items() if "overwritten" in (doubts or "")
    ]
    assert doubted == [f"order~{first[:8]}"]
    publish(lake)
    [buy] = (b for b in released_rows(home, "buys") if doubted[0] in b["counted_documents"])
    assert buy["needs_review"]


def test_a_file_saved_again_as_the_same_buy_is_not_doubted(lake, tmp_path):
    path = folder_with(tmp_path / "in") / "order.pdf"
    for content in (filing(1).pdf, filing(1).pdf + b"\n"):
        path.write_bytes(content)
        ingest(lake, path.parent)
    assert ["overwritten" in (doubts or "") for doubts in by_id(lake, "doubts").values()] == [
        False
    ] * 2


def test_the_samples_leave_when_real_files_arrive(lake, tmp_path):
    ingest(lake, samples.FOLDER / "bridges-kxqw-order.pdf")
    assert list(by_id(lake, "status")) == ["bridges-kxqw-order"]
    ingest(lake, folder_with(tmp_path / "in", 1))
    assert list(by_id(lake, "status")) == ["order-1"]


def test_a_new_reader_reads_and_extracts_again(lake, tmp_path, monkeypatch):
    folder = folder_with(tmp_path / "in", 1)
    ingest(lake, folder)
    monkeypatch.setattr(reading, "READER_VERSION", "next")
    assert unfinished_days(lake) == [DAY]
    assert vars(ingest(lake, folder)) == {"fetched": 0, "read": 1, "extracted": 1}
    assert current(lake).documents.num_rows == 1


def test_an_earlier_models_batches_go_once_no_file_needs_them(lake, home, tmp_path, monkeypatch):
    folder = folder_with(tmp_path / "in", 1, 2)
    ingest(lake, folder)
    [first] = lake.batches("documents")
    under_way, abandoned = (lake.write_batch({"documents": DOCUMENTS.from_rows([])}) for _ in "ab")
    os.utime(home / f"lake/documents/{abandoned}.parquet", (0, 0))
    (home / "lake/documents/mine.parquet").touch()
    monkeypatch.setattr(extraction, "EXTRACTOR_VERSION", "next")
    extraction.extract_stored(lake, text_column([sha256_of(filing(1).pdf)]), SHIPPED_FOLDER)
    assert {first, under_way, abandoned} & set(lake.batches("documents")) == {first, under_way}
    assert ingest(lake, folder).extracted == 1
    assert first not in {*lake.batches("documents"), *lake.batches("line_items")}
    assert (home / "lake/documents/mine.parquet").exists()
    assert publish(lake)["2020"]["documents"] == 2


def test_a_download_that_keeps_failing_is_rested_for_longer_and_longer(lake, home, tmp_path):
    folder = folder_with(tmp_path / "in", 1)
    listing.list_days(lake, open_source(str(folder), home), [DAY])
    (folder / "order-1.pdf").unlink()
    assert [ingest(lake, folder).fetched for _ in range(4)] == [1, 1, 1, 0]
    rests = []
    for _ in range(2):
        [last] = download.STAGE.table(lake).read()[-1:].to_pylist()
        rests.append(round((last["retry_at"] - datetime.now(UTC)) / timedelta(hours=1)))
        is_over = last | {"retry_at": datetime(2020, 1, 1, tzinfo=UTC)}
        download.STAGE.table(lake).append(download.STAGE.record.from_rows([is_over]))
        assert unfinished_days(lake) == [DAY]
        assert ingest(lake, folder).fetched == 1
    assert rests == [4, 8]


def test_fcc_events_on_later_days_change_the_file_and_download_nothing(lake, fcc):
    moved = fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    deleted = fcc.upload(filing(2).pdf, "2020-10-01T10:00")
    word = fcc.upload(b"PK", "2020-10-01T11:00", extension="docx")
    ingest(lake, "fcc")
    fcc.change(moved, "move", "2020-10-02T09:00", folder="Political Files/2022/State/Roe")
    fcc.change(deleted, "delete", "2020-10-02T10:00")
    brief = fcc.upload(filing(3).pdf, "2020-10-02T11:00")
    fcc.change(brief, "delete", "2020-10-02T12:00")
    assert ingest(lake, "fcc", NEXT_DAY).fetched == 0
    version = listing.listed_files(lake).version()
    ingest(lake, "fcc")
    assert listing.listed_files(lake).version() == version

    files = {row["file_id"]: row for row in current(lake).listing.to_pylist()}
    assert files[moved.file_id]["folder_year"] == 2022
    assert files[moved.file_id]["uploaded_at"].date() == DAY
    assert files[deleted.file_id]["availability"] == "withdrawn"
    assert [files[deleted.file_id][day] for day in ("filed_on", "withdrawn_on")] == [DAY, NEXT_DAY]
    errors = by_id(lake, "error")
    assert errors[moved.file_id] is errors[deleted.file_id] is None
    assert "not a PDF" in errors[word.file_id]
    assert "withdrawn" in errors[brief.file_id]


@pytest.mark.parametrize(
    ("listed", "expected"),
    [([], [7, 8, 9]), ([2, 3, 5, 6, 7, 8], [4, 7, 8, 9]), ([3], [4, 5, 6, 7, 8, 9])],
)
def test_a_night_covers_recent_days_and_missed_ones(lake, fcc, home, listed, expected):
    for day in listed:
        listing.list_days(lake, open_source("fcc", home), [date(2020, 10, day)])
    assert [day.day for day in listing.nightly_days(lake, date(2020, 10, 10))] == expected
