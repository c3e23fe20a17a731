import os
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.sources.file_ids import file_ids
from deepform_dagster.sources.folder import FolderSource, find_files
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import SourceError
from deepform_dagster.tables import write_table
from deepform_dagster_tests.sources.helpers import fetch, names, zipped

DAY = date(2020, 10, 1)


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(name))


def ids(*paths):
    with find_files(paths) as files:
        return [file.file_id for file in files]


def test_finds_files_at_any_depth_and_leaves_out_litter(tmp_path):
    write(tmp_path, "a.PDF", "x/y/Est #12 v1.2 100%.pdf", "notes.txt", "._a.pdf", ".git/b.pdf")
    write(tmp_path, "Thumbs.db", "~$order.docx", "__MACOSX/a.pdf", "b.pdf.crdownload")
    os.mkfifo(tmp_path / "pipe.pdf")
    assert ids(tmp_path) == ["Est #12 v1.2 100%", "a", "notes.txt"]


def test_only_clashing_stems_get_their_folders(tmp_path):
    write(tmp_path, "KAAA/order.pdf", "KBBB/order.pdf", "KBBB/invoice.pdf")
    expected = ["KAAA/order", "KBBB/order", "invoice"]
    assert ids(tmp_path) == ids(tmp_path / "KBBB", tmp_path / "KAAA") == expected


def test_names_that_differ_only_in_their_extension_keep_it():
    keys = ["file:///x/a", "file:///x/a.pdf", "file:///x/a.PDF", "file:///x/b.pdf"]
    assert [file_ids(keys)[key] for key in keys] == ["a", "a.pdf", "a.PDF", "b"]


def test_a_file_reached_twice_is_found_once(tmp_path):
    write(tmp_path, "x/a.pdf")
    (tmp_path / "x" / "loop").symlink_to(tmp_path)
    assert ids(tmp_path, tmp_path / "x" / ".." / "x" / "a.pdf") == ["a"]


def test_a_file_that_is_named_is_taken_whatever_its_extension(tmp_path):
    (tmp_path / "download").write_bytes(b"%PDF-1.4")
    assert ids(tmp_path / "download") == ["download"]


def test_a_wrong_path_or_an_empty_folder_is_named(tmp_path):
    with pytest.raises(DeepformError, match=r"no such file or folder: .*typo"):
        ids(tmp_path / "typo")
    with pytest.raises(DeepformError, match="no PDF files in"):
        ids(tmp_path)


def test_a_folder_of_other_files_is_refused_with_their_names(tmp_path):
    write(tmp_path, "order.docx")
    (tmp_path / "photos.zip").write_bytes(zipped({"a.jpg": b""}))
    for refuse in (FolderSource(tmp_path).check_for_pdfs, lambda: ids(tmp_path)):
        with pytest.raises(DeepformError, match=r"only 2 of other .* order\.docx, a\.jpg"):
            refuse()
    (tmp_path / "z.zip").write_bytes(zipped({"a.jpg": b"", "b": b"%PDF-"}))
    FolderSource(tmp_path).check_for_pdfs()


paths = st.lists(st.sampled_from(["a", "b", "a.pdf", "a.PDF"]), min_size=1, max_size=3)


@given(st.lists(paths.map(lambda parts: "file:///" + "/".join(parts)), unique=True))
def test_ids_are_unique_and_ignore_order(keys):
    assert len(set(file_ids(keys).values())) == len(keys)
    assert file_ids(keys) == file_ids(reversed(keys))


def test_a_name_that_is_not_unicode_is_listed_and_fetched(tmp_path):
    name = os.fsdecode(b"Pe\xf1a.pdf")
    try:
        write(tmp_path, name)
    except OSError:
        pytest.skip("this file system takes only Unicode names")
    source = FolderSource(tmp_path)
    [listed] = LISTING.from_rows(source.list_files(DAY)).to_pylist()
    assert fetch(source, listed) == b"Pe\xf1a.pdf"


def test_a_rewritten_file_has_a_new_version(tmp_path):
    write(tmp_path, "a.pdf", "b.pdf")
    source = FolderSource(tmp_path)
    before = source.list_files(DAY)
    (tmp_path / "b.pdf").write_bytes(b"revised")
    changed = [row["file_name"] for row in source.list_files(DAY) if row not in before]
    assert changed == ["b.pdf"]


def test_a_broken_link_is_listed_and_fails_with_its_cause(tmp_path):
    (tmp_path / "a.pdf").symlink_to(tmp_path / "gone.pdf")
    source = FolderSource(tmp_path)
    with pytest.raises(UnreadableFileError, match="No such file"):
        fetch(source, source.list_files(DAY)[0])


def test_links_that_loop_are_reported_and_stop_nothing(tmp_path):
    write(tmp_path, "a.pdf")
    for name, target in {"self.pdf": "self.pdf", "one": "two", "two": "one", "up": "."}.items():
        (tmp_path / name).symlink_to(target)
    assert names(FolderSource(tmp_path).list_files(DAY)) == ["a.pdf", "one", "self.pdf", "two"]
    with find_files(tmp_path) as (good, *loops):
        assert good.content == tmp_path / "a.pdf"
        assert all("symbolic links" in str(file.content) for file in loops)


def test_a_folder_that_cannot_be_searched_is_reported(tmp_path, monkeypatch):
    write(tmp_path, "a.pdf", "locked/b.pdf")
    search = os.scandir

    def refuse(path):  # permissions do not bind root, who may run the tests
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return search(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        source = FolderSource(tmp_path)
        _, locked = source.list_files(DAY)
        with pytest.raises(SourceError, match="Permission denied"):
            source.open(locked)


@pytest.mark.parametrize("home", ["deepform-data", "."])
def test_our_own_outputs_are_not_listed(tmp_path, home):
    write(tmp_path / home, "lake/copy.pdf", "mlflow/mlflow.db", "sponsor-overrides.csv")
    write(tmp_path / "old-home", "lake/format.json", "lake/copy.pdf", "drop/dropped.pdf")
    write(tmp_path / "2020", "datapackage.json", "data-dictionary.md", "buys.csv", "kept.pdf")
    write(tmp_path, "a.pdf", "out.parquet", "labels.jsonl", "rates.csv")
    write_table(DOCUMENTS.from_rows([]), tmp_path / "out.csv")
    source = open_source(str(tmp_path), home=tmp_path / home)
    assert names(source.list_files(DAY)) == ["a.pdf", "dropped.pdf", "kept.pdf", "rates.csv"]
