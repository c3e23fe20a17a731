import shutil
import zipfile
from decimal import Decimal

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.corrections.changes import Changes, Fix
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.forgetting import described, forget, rows_named
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest


def left_after(lake, *names):
    forget(lake, rows_named(lake, list(map(str, names))))
    return current(lake).documents["file_id"].to_pylist()


def test_a_folder_is_forgotten_even_if_it_has_gone_and_its_namesake_stays(lake, tmp_path):
    for name, number in (("in", 1), ("in/deeper", 2), ("in 2", 3)):
        ingest(lake, folder_with(tmp_path / name, number))
    shutil.rmtree(tmp_path / "in")
    assert left_after(lake, f"{tmp_path}/in/") == ["order-3"]


def test_a_file_comes_back_with_its_corrections(lake, tmp_path, monkeypatch):
    folder, sha256 = folder_with(tmp_path / "in", 1, 2), sha256_of(filing(1).pdf)
    ingest(lake, folder)
    [file] = load_files(lake, corrections.table(lake).read(), [sha256]).values()
    with Changes(lake, "Ana") as changes:
        changes.set_values(file, "order-1", file.documents[0], {"gross_amount": Fix(Decimal(7))})
    monkeypatch.chdir(folder)
    assert left_after(lake, "order-1.pdf") == ["order-2"]
    assert ingest(lake, folder).read == 0
    assert current(lake).documents["gross_amount"][0].as_py() == 7


def test_an_id_takes_the_copies_from_a_moved_folder_too(lake, tmp_path):
    ingest(lake, folder_with(tmp_path / "old", 1, 2))
    ingest(lake, (tmp_path / "old").rename(tmp_path / "new"))
    assert left_after(lake, "order-1") == ["order-2"]


def test_what_was_overwritten_is_forgotten_alone_and_for_good(lake, tmp_path):
    path = folder_with(tmp_path / "in") / "order.pdf"
    for number in (1, 2):
        path.write_bytes(filing(number).pdf)
        ingest(lake, path.parent)
    assert left_after(lake, f"order~{sha256_of(filing(1).pdf)[:8]}") == ["order"]
    ingest(lake, path.parent)
    assert current(lake).documents["sha256"].to_pylist() == [sha256_of(filing(2).pdf)]


def test_a_member_of_a_zip_is_forgotten_and_comes_back(lake, tmp_path):
    folder = folder_with(tmp_path / "in")
    with zipfile.ZipFile(folder / "both.zip", "w") as archive:
        for number in (1, 2):
            archive.writestr(f"order-{number}.pdf", filing(number).pdf)
    ingest(lake, folder)
    assert left_after(lake, "order-1") == ["order-2"]
    ingest(lake, folder)
    assert current(lake).documents["file_id"].to_pylist() == ["order-1", "order-2"]
    shown = described(rows_named(lake, [str(folder)]))
    assert shown == [f"{folder}/both.zip/order-{number}.pdf" for number in (1, 2)]
    assert left_after(lake, folder / "both.zip") == []


def test_a_file_of_the_fcc_is_forgotten_by_its_id(lake, fcc):
    first, second = (fcc.upload(filing(n).pdf, f"2020-10-01T0{n}:00") for n in (1, 2))
    ingest(lake, "fcc")
    assert left_after(lake, first.file_id) == [second.file_id]


@pytest.mark.parametrize("name", ["order", "", "%", "it's"])
def test_a_name_that_matches_nothing_is_refused(lake, tmp_path, name):
    ingest(lake, folder_with(tmp_path / "in", 1))
    with pytest.raises(DeepformError, match=r"no file with the id|give the id"):
        rows_named(lake, ["order-1", name])
