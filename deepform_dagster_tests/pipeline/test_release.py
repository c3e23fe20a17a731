"""Publishing: what is written again, what is never deleted, and what the gate refuses."""

import json
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from deepform_dagster.pipeline import builds, extraction, gate, listing, release, settings
from deepform_dagster.pipeline.current import current
from deepform_dagster.schema.sponsors import SPELLINGS
from deepform_dagster.sources.opening import open_source
from deepform_dagster_tests.pipeline.helpers import (
    DAY,
    filing,
    folder_with,
    ingest,
    publish,
    released,
    released_rows,
)


@pytest.fixture
def folder(lake, tmp_path):
    """It has been published, and has a buy in 2016 and one in 2020."""
    folder = folder_with(tmp_path / "in", 1)
    (folder / "old.pdf").write_bytes(filing(2, year=2016).pdf)
    ingest(lake, folder)
    assert list(publish(lake)) == ["2016", "2020"]
    return folder


def test_only_the_years_that_changed_are_written_again(lake, home, folder):
    assert release.stale_years(lake, ["2016", "2020"]) == []
    before = lake.store.files("release/2016")
    ingest(lake, folder_with(folder, 3))
    release.update_sponsors(lake)
    changed = release.update_releases(lake, ["2016", "2020"])
    assert lake.store.files("release/2016") == before
    [new] = (buy for buy in released_rows(home, "buys") if "order-3" in buy["counted_documents"])
    assert {kind: count for kind, count in changed["2020"].items() if count} == {
        "new": 1,
        "dollars": float(new["amount"]),
    }
    package = json.loads((home / "release/2020/datapackage.json").read_text())
    assert listing.today().isoformat() in json.dumps(package)


def test_a_release_is_a_folder_that_can_be_moved(home, folder, tmp_path):
    whole = (home / "release/2020/buys.csv").read_bytes()
    assert ((home / "release/2020").rename(tmp_path / "moved") / "buys.csv").read_bytes() == whole


def test_a_change_to_the_code_makes_every_release_stale(lake, folder, tmp_path, monkeypatch):
    code = tmp_path / "code"
    shutil.copytree(builds.PACKAGE_FOLDER / "ledger", code / "ledger")
    monkeypatch.setattr(builds, "PACKAGE_FOLDER", code)
    monkeypatch.setattr(release, "code_version", builds.code_version.__wrapped__)
    publish(lake)
    assert not release.stale_years(lake, ["2016", "2020"])
    with (code / "ledger" / "build.py").open("a") as file:
        file.write("# a new rule\n")
    assert release.are_sponsors_stale(lake)
    assert release.stale_years(lake, ["2016", "2020"]) == ["2016", "2020"]


def test_a_year_that_lost_its_last_file_is_taken_down(lake, home, tmp_path):
    folder = folder_with(tmp_path / "in")
    (folder / "order-1.pdf").touch()
    ingest(lake, folder)
    assert list(publish(lake)) == ["unknown"]
    ingest(lake, folder_with(folder, 1))
    assert list(publish(lake)) == ["2020"]
    assert not (home / "release" / "unknown").exists()


def test_files_of_a_release_that_were_deleted_or_damaged_come_back(lake, home, folder):
    whole, spending = released(home), home / "release/2020/spending.csv"
    for spoil in (
        spending.unlink,
        lambda: spending.write_bytes(whole["2020/spending.csv"][:-9]),
        lambda: spending.write_bytes(whole["2020/spending.csv"][::-1]),
        lambda: shutil.rmtree(home / "release"),
    ):
        spoil()
        publish(lake)
        assert released(home) == whole


def test_a_persons_files_among_the_releases_are_never_lost(lake, home, folder):
    mine = ["2020/notes.xlsx", "2020/drafts/a.txt", "2016/notes.txt", "2024/buys.csv"]
    for name in (*mine, "2020/buys.csv", "2016/buys.csv"):
        (home / "release" / name).parent.mkdir(exist_ok=True)
        (home / "release" / name).write_text("mine")
    listing.listed_files(lake).remove(lambda rows: pc.equal(rows["file_name"], "old.pdf"))
    assert list(publish(lake)) == ["2020"]
    files = released(home)
    assert [name for name in sorted(files) if files[name] == b"mine"] == sorted(mine)
    assert [name for name in files if name.startswith("2016")] == ["2016/notes.txt"]
    assert [path.read_text() for path in home.glob("replaced/*/*")] == ["mine", "mine"]


def test_an_edit_that_keeps_a_files_size_is_set_aside_too(lake, home, folder):
    path = home / "release" / "2020" / "buys.csv"
    path.write_bytes(edited := path.read_bytes().replace(b"buy_id", b"BUY_ID"))
    (home / "release" / "2020" / "spending.csv").touch()
    ingest(lake, folder_with(folder, 7))
    publish(lake)
    assert [each.read_bytes() for each in home.glob("replaced/*/*")] == [edited]


def test_a_lost_lake_takes_no_release_with_it(home, folder, tmp_path, caplog):
    before = released(home)
    shutil.rmtree(home / "lake")
    lake = settings.open_lake()
    ingest(lake, folder_with(tmp_path / "other", 3))
    publish(lake)
    assert released(home)["2016/buys.csv"] == before["2016/buys.csv"]
    [kept] = home.glob("replaced/2020-*/buys.csv")
    assert kept.read_bytes() == before["2020/buys.csv"]
    assert str(kept.parent) in caplog.text


def test_the_overrides_file_reaches_the_next_release(lake, home, tmp_path):
    ingest(lake, folder_with(tmp_path / "in", 1))
    publish(lake)
    [advertiser] = current(lake).documents["advertiser"].to_pylist()
    rows = f'advertiser,sponsor\n"{advertiser}",Friends of Roe\nNo Such Group,Other\n'
    release.overrides_file().write_text(rows)
    publish(lake)
    assert [row["sponsor"] for row in released_rows(home, "buys")] == ["Friends of Roe"]
    assert release.unmatched(lake) == ["No Such Group"]


def test_publishing_leaves_the_sponsors_table_to_its_own_step(lake, home, folder):
    version = lake.table(SPELLINGS).version()
    ingest(lake, folder_with(folder, 3))
    release.update_releases(lake, ["2020"])
    assert lake.table(SPELLINGS).version() == version
    assert [bool(buy["sponsor_id"]) for buy in released_rows(home, "buys")] == [True, True]
    assert release.stale_years(lake, ["2020"]) == ["2020"]


def a_cent_more(column):
    def change(rows):
        amounts = pc.add(rows[column].fill_null(0), Decimal("0.01")).cast(rows[column].type)
        return rows.set_column(rows.column_names.index(column), column, amounts)

    return change


def of_another_buy(rows):
    return rows.set_column(rows.column_names.index("buy_id"), "buy_id", pa.repeat("B0", len(rows)))


SPOILERS = {
    ("", "totals_agree"): ("spending", a_cent_more("ordered_amount")),
    ("buys", "ids_unique"): ("buys", lambda rows: pa.concat_tables([rows, rows])),
    ("spending", "totals_agree"): ("spending", a_cent_more("amount")),
    ("sponsors", "totals_agree"): ("sponsors", a_cent_more("amount")),
    ("stations", "totals_agree"): ("stations", lambda rows: rows[:0]),
    ("spots", "buys_exist"): ("spots", of_another_buy),
    ("changes", "buys_exist"): ("changes", of_another_buy),
}


def spoil_releases(monkeypatch, table, change, year="2020"):
    write = release.write_release

    def write_wrongly(*arguments):
        coverage, path = write(*arguments), arguments[3] / f"{table}.parquet"
        if arguments[2] == year:
            pq.write_table(change(pq.read_table(path)), path)
        return coverage

    monkeypatch.setattr(release, "write_release", write_wrongly)


def test_each_check_can_fail_and_then_the_last_release_stays(lake, home, folder, monkeypatch):
    before = released(home)
    (folder / "older.pdf").write_bytes(filing(4, year=2016).pdf)
    ingest(lake, folder_with(folder, 3))
    for check in set(gate.CHECKS) - {gate.ACCOUNTED_FOR}:
        with monkeypatch.context() as patch, pytest.raises(gate.RefusedError) as refusal:
            spoil_releases(patch, *SPOILERS[check.table, check.name])
            publish(lake)
        assert list(refusal.value.failed) == ["2020"] and check in refusal.value.failed["2020"]
        assert check.fault in str(refusal.value)
        assert all(data == before[name] for name, data in released(home).items() if "2020/" in name)
    assert len(released_rows(home, "buys", "2016")) == 2
    assert publish(lake)["2020"]["buys"] == 2


def test_a_release_may_wait_for_new_files_but_not_lose_old_ones(lake, home, folder, monkeypatch):
    listing.list_days(lake, open_source(str(folder_with(folder, 3)), home), [DAY])
    assert sum(year["listed"] - year["read"] for year in publish(lake).values()) == 1
    before = released(home)
    outcomes = extraction.STAGE.table(lake)
    rows = outcomes.read()
    outcomes.replace(rows[:0])
    with pytest.raises(gate.RefusedError, match=r"2016: files that had been read .*; 2020: "):
        publish(lake)
    assert all(released(home)[name] == before[name] for name in before if "unknown" not in name)

    outcomes.replace(rows)
    load = extraction.STAGE.rows
    monkeypatch.setattr(type(extraction.STAGE), "rows", lambda _, *given: load(*given)[1:])
    with pytest.raises(gate.RefusedError, match="files that had been read"):
        publish(lake)
