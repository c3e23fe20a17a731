import csv
import shutil

from deepform_dagster.pipeline import release
from deepform_dagster.pipeline.current import current
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish, released


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_only_the_years_that_changed_are_written_again(lake, home, tmp_path):
    folder = folder_with(tmp_path / "in", 1)
    (folder / "old.pdf").write_bytes(filing(2, year=2016).pdf)
    ingest(lake, folder)
    assert list(publish(lake)) == ["2016", "2020"]
    assert release.stale_years(lake, ["2016", "2020"]) == []
    before = {year: (home / "release" / year).resolve() for year in ("2016", "2020")}
    ingest(lake, folder_with(folder, 3))
    assert publish(lake)["2020"]["listed"] == 2
    assert (home / "release" / "2016").resolve() == before["2016"]
    assert not before["2020"].exists()


def test_a_year_that_lost_its_last_file_is_taken_down(lake, home, tmp_path):
    folder = folder_with(tmp_path / "in")
    (folder / "order-1.pdf").touch()
    ingest(lake, folder)
    assert list(publish(lake)) == ["unknown"]
    ingest(lake, folder_with(folder, 1))
    assert list(publish(lake)) == ["2020"]
    assert not (home / "release" / "unknown").exists()


def test_deleted_files_of_a_release_come_back(lake, home, tmp_path):
    ingest(lake, folder_with(tmp_path / "in", 1))
    publish(lake)
    whole = released(home)
    for delete in (
        (home / "release/2020/buys.csv").unlink,
        lambda: shutil.rmtree(home / "release"),
    ):
        delete()
        publish(lake)
        assert released(home) == whole


def test_the_overrides_file_reaches_the_next_release(lake, home, tmp_path):
    ingest(lake, folder_with(tmp_path / "in", 1))
    publish(lake)
    [advertiser] = current(lake).documents["advertiser"].to_pylist()
    release.overrides_file().write_text(f'advertiser,sponsor\n"{advertiser}",Friends of Roe\n')
    publish(lake)
    assert [row["sponsor"] for row in rows(home / "release/2020/buys.csv")] == ["Friends of Roe"]
