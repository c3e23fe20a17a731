import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.formats import FORMAT_VERSION
from deepform_dagster.lake.lake import Lake
from deepform_dagster.lake.store import StorageError
from deepform_dagster.schema.table import Column, Table

NOTES = Table("notes", "", (Column("author", "text", ""), Column("number", "integer", "")))


@pytest.fixture(params=["disk", "s3"])
def lake(request, tmp_path):
    if request.param == "disk":
        return Lake.at(tmp_path)
    request.getfixturevalue("s3")
    return Lake.at("s3://bucket/a prefix")


def notes(author, *numbers):
    return NOTES.from_rows({"author": author, "number": number} for number in numbers)


def files_of(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder, list(texts)


def test_a_pdf_is_stored_by_its_hash(lake):
    sha256 = lake.put_pdf(b"%PDF-1")
    assert lake.put_pdf(b"%PDF-1") == sha256 != lake.put_pdf(b"%PDF-2")
    assert lake.get_pdf(sha256) == b"%PDF-1"
    with pytest.raises(StorageError, match="holds no PDF"):
        lake.get_pdf("0" * 64)
    with pytest.raises(DeepformError, match="not a SHA-256"):
        lake.get_pdf("../format")


def test_a_pdf_can_be_had_as_a_local_file(lake, tmp_path):
    assert lake.pdf_path(lake.put_pdf(b"%PDF-1"), tmp_path / "cache").read_bytes() == b"%PDF-1"


def test_rows_keep_their_order_while_shards_merge(lake):
    table = lake.table(NOTES)
    versions = {table.version()}
    for number in range(40):
        table.append(notes("ann", number))
        versions.add(table.version())
    assert table.read()["number"].to_pylist() == list(range(40))
    assert len(versions) == 41
    manifest, _ = lake.store.get_tagged("lake/notes/manifest.json")
    assert len(json.loads(manifest)["shards"]) < 8


def test_a_sorted_table_keeps_the_order_within_a_key(lake):
    table = lake.table(NOTES, sort_by="author")
    for number in range(12):
        table.append(notes("bca"[number % 3], number))
    assert table.read({"author": ["c"]})["number"].to_pylist() == [1, 4, 7, 10]
    assert table.read({"author": ["a", "z"], "number": [2, 3]}, ["number"]).to_pylist() == [
        {"number": 2}
    ]
    many = table.read({"author": ["c"], "number": list(range(5, 30_000))}, ["number"])
    assert many["number"].to_pylist() == [7, 10]
    assert table.read({"author": []}).schema == NOTES.arrow


def test_superseded_rows_go_once_they_are_many_and_a_write_meanwhile_stays(lake, monkeypatch):
    table = lake.table(NOTES, sort_by="author")
    table.append(pa.concat_tables([notes("ann", 1, 2), notes("bob", 1), notes("cy", 1)]))
    version = table.version()
    table.keep_last_of_each("author")
    assert table.version() == version

    table.append(notes("bob", 2, 3))
    swap = lake.store.swap

    def swap_after_another_writer(*arguments):
        monkeypatch.setattr(lake.store, "swap", swap)
        table.append(notes("ann", 9))
        return swap(*arguments)

    monkeypatch.setattr(lake.store, "swap", swap_after_another_writer)
    table.keep_last_of_each("author")
    assert table.read().to_pydict() == {
        "author": ["ann", "bob", "cy", "ann"],
        "number": [2, 3, 1, 9],
    }


def test_a_look_up_finds_rows_in_every_group_of_a_large_shard(lake):
    table = lake.table(NOTES, sort_by="number")
    table.append(notes("ann", *range(25_000)))
    for wanted in [0], [9_999, 10_000], [20_000, 24_999], [5, 24_000]:
        assert table.read({"number": wanted})["number"].to_pylist() == wanted
    assert table.read({"number": [25_000]}, ["author"]) == notes("ann").select(["author"])


def test_concurrent_writers_lose_nothing_and_readers_see_whole_writes(lake):
    def write(author):
        for number in range(0, 20, 2):
            lake.table(NOTES).append(notes(author, number, number + 1))
            assert lake.table(NOTES).read().num_rows % 2 == 0

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    for author in "abcd":
        assert lake.table(NOTES).read({"author": [author]})["number"].to_pylist() == list(range(20))


def test_a_replacement_that_fails_midway_leaves_the_old_rows(lake):
    def parts():
        yield notes("new", 1)
        raise StorageError("full")

    table = lake.table(NOTES)
    table.replace(notes("old", 1))
    with pytest.raises(StorageError):
        table.replace(parts())
    assert table.read() == notes("old", 1)
    table.replace([notes("new", 1), notes("new", 2)])
    assert table.read() == notes("new", 1, 2)


def test_a_newer_format_is_refused(lake):
    lake.store.put("lake/format.json", json.dumps({"version": FORMAT_VERSION + 1}).encode())
    with pytest.raises(DeepformError, match="upgrade Deepform"):
        Lake(lake.store)


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_a_lost_shard_is_named_and_never_read_as_empty(lake, fault):
    lake.table(NOTES).append(notes("ann", 1))
    manifest, _ = lake.store.get_tagged("lake/notes/manifest.json")
    key = f"lake/notes/{json.loads(manifest)['shards'][0]['name']}"
    lake.store.delete(key) if fault == "missing" else lake.store.put(key, b"PAR1 and no more")
    with pytest.raises(StorageError, match=fault):
        lake.table(NOTES).read()


def test_files_are_put_replaced_moved_and_deleted(lake, tmp_path_factory):
    for text in ("first", "second"):
        files = files_of(tmp_path_factory.mktemp("release"), rows=text, index=text)
        lake.store.put_files(*files, "release/2020")
        assert lake.store.get_tagged("release/2020/rows")[0] == text.encode()
    lake.store.move("release/2020/rows", "release/2020/old/rows")
    lake.store.delete("release/2020/index")
    sizes = {name: stamp.size for name, stamp in lake.store.files("release/2020").items()}
    assert sizes == {"old/rows": len("second")}


def test_in_s3_a_folder_that_has_its_index_is_whole(s3, tmp_path):
    store = Lake.at("s3://bucket").store
    files = files_of(tmp_path, **{"a": "", "z": "", "index.html": ""})
    store.put_files(*files, "release/2020")
    assert s3.writes[-1] == "bucket/release/2020/index.html"
    assert s3.content_types[s3.writes[-1]] == "text/html; charset=utf-8"
    s3.fails_from = "release/2020/z"
    with pytest.raises(StorageError):
        store.put_files(*files, "release/2020")
    assert "bucket/release/2020/index.html" not in s3.objects


def test_shards_from_before_a_change_of_columns_are_read_and_merged(lake):
    lake.table(NOTES).append(notes("ann", 1))
    later = Table("notes", "", (Column("topic", "text", ""), Column("number", "number", "")))
    table = lake.table(later, sort_by="topic")
    assert table.read({"topic": ["ads"]}).num_rows == 0
    assert table.read(columns=["topic"]).to_pylist() == [{"topic": None}]
    for number in range(2, 6):
        table.append(later.from_rows([{"topic": "ads", "number": number}]))
    rows = table.read().sort_by("number").to_pydict()
    assert rows == {"topic": [None, *["ads"] * 4], "number": [1.0, 2.0, 3.0, 4.0, 5.0]}


def test_an_outage_is_an_error_and_never_an_empty_table(s3):
    lake = Lake.at("s3://bucket")
    s3.is_down = True
    with pytest.raises(StorageError, match="cannot reach s3://bucket/lake/notes"):
        lake.table(NOTES).read()
