import os
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.sources.file_ids import file_ids
from deepform_dagster.sources.folder import FolderSource, find_pdfs
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import SourceError

DAY = date(2020, 10, 1)


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(name))


def ids(*paths):
    return [file_id for file_id, _ in find_pdfs(paths)]


def test_finds_pdfs_at_any_depth_and_leaves_out_hidden_files(tmp_path):
    write(tmp_path, "a.PDF", "x/y/Est #12 v1.2 100%.pdf", "notes.txt", "._a.pdf", ".git/b.pdf")
    assert ids(tmp_path) == ["Est #12 v1.2 100%", "a"]


def test_only_clashing_stems_get_their_folders(tmp_path):
    write(tmp_path, "KAAA/order.pdf", "KBBB/order.pdf", "KBBB/invoice.pdf")
    expected = ["KAAA/order", "KBBB/order", "invoice"]
    assert ids(tmp_path) == ids(tmp_path / "KBBB", tmp_path / "KAAA") == expected


def test_a_file_reached_twice_is_found_once(tmp_path):
    write(tmp_path, "x/a.pdf")
    (tmp_path / "x" / "loop").symlink_to(tmp_path)
    assert ids(tmp_path, tmp_path / "x" / ".." / "x" / "a.pdf") == ["a"]


def test_a_file_that_is_named_is_taken_whatever_its_extension(tmp_path):
    write(tmp_path, "download")
    assert ids(tmp_path / "download") == ["download"]


def test_a_wrong_path_or_an_empty_folder_is_named(tmp_path):
    with pytest.raises(DeepformError, match=r"no such file or folder: .*typo"):
        find_pdfs([tmp_path / "typo"])
    with pytest.raises(DeepformError, match="no PDF files in"):
        find_pdfs([tmp_path])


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
    assert source.fetch(listed) == b"Pe\xf1a.pdf"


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
    with pytest.raises(SourceError, match="No such file"):
        source.fetch(source.list_files(DAY)[0])


def test_our_own_copies_are_not_listed(tmp_path):
    write(tmp_path, "a.pdf", "deepform-data/lake/copy.pdf")
    source = open_source(str(tmp_path), home=tmp_path / "deepform-data")
    assert [row["file_name"] for row in source.list_files(DAY)] == ["a.pdf"]
