import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.formats import FORMAT_VERSION
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.parquet import groups_with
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
    lake.store.put(f"lake/pdfs/{sha256[:2]}/{sha256}.pdf", b"%PDF")
    with pytest.raises(StorageError, match="is damaged"):
        lake.get_pdf(sha256)
    assert lake.get_pdf(lake.put_pdf(b"%PDF-1")) == b"%PDF-1"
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


def shard_keys(lake, name="notes"):
    shards = json.loads(lake.store.get(f"lake/{name}/manifest.json"))["shards"]
    return [f"lake/{name}/{shard['name']}" for shard in shards]


def spoil(store, key, fault):
    data = store.get(key)
    if fault == "missing":
        store.delete(key)
    else:
        store.put(
            key, {"cut": data[:-9], "empty": b"", "changed": data.replace(b"ann", b"amm")}[fault]
        )


FAULTS = ["missing", "cut", "empty", "changed"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lost_shard_is_named_with_a_remedy_that_works(lake, fault):
    table = lake.table(NOTES)
    table.append(notes("ann", 1))
    table.append(notes("bob", 2))
    key = shard_keys(lake)[0]
    spoil(lake.store, key, fault)
    with pytest.raises(StorageError, match=f"{key} is .*delete it and the manifest.json"):
        table.read()
    lake.store.delete(key)
    lake.store.delete("lake/notes/manifest.json")
    assert table.read() == notes("bob", 2)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lost_shard_of_a_derived_table_is_dropped_and_reported(lake, fault, caplog):
    table = lake.table(replace(NOTES, name="readings"))
    table.append(notes("ann", 1))
    table.append(notes("bob", 2))
    key = shard_keys(lake, "readings")[0]
    spoil(lake.store, key, fault)
    assert table.read() == table.read() == notes("bob", 2)
    assert [key in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("fault", FAULTS[:3])
def test_a_lost_manifest_is_rebuilt_with_each_row_once_and_in_order(lake, fault, caplog):
    dated = replace(NOTES, columns=(*NOTES.columns, Column("changed_at", "datetime", "")))
    table = lake.table(dated)
    for day in (1, 2, 3):
        table.append(dated.from_rows([{"number": day, "changed_at": datetime(2020, 1, day)}]))
    first = shard_keys(lake)[0]
    for key in (first, "lake/notes/left-by-a-killed-merge.parquet"):
        lake.store.put(key, lake.store.get(first))
    spoil(lake.store, "lake/notes/manifest.json", fault)
    table.append(dated.from_rows([{"number": 4}]))
    assert table.read()["number"].to_pylist() == [1, 2, 3, 4]
    assert "manifest.json was lost" in caplog.text


def test_a_damaged_format_file_is_named_with_a_remedy_that_works(lake):
    lake.table(NOTES).append(notes("ann", 1))
    spoil(lake.store, "lake/format.json", "cut")
    with pytest.raises(DeepformError, match=r"format\.json is damaged: delete it"):
        Lake(lake.store)
    lake.store.delete("lake/format.json")
    assert Lake(lake.store).table(NOTES).read() == notes("ann", 1)


def test_rows_are_removed_from_every_shard(lake):
    table = lake.table(NOTES)
    for author in ("ann", "bob"):
        table.append(notes(author, 1, 2))
    table.remove(lambda rows: pc.equal(rows["number"], 1))
    assert table.read().to_pydict() == {"author": ["ann", "bob"], "number": [2, 2]}


def test_a_look_up_by_hash_reads_one_group_for_each_and_from_s3_little_else(s3):
    lake, hashes = Lake.at("s3://bucket"), [sha256_of(b"%d" % n) for n in range(60_000)]
    table = lake.table(NOTES, sort_by="author")
    table.append(pa.table({"author": hashes, "number": range(len(hashes))}))
    shard = lake.store.get(shard_keys(lake)[0])
    metadata = pq.read_metadata(pa.BufferReader(shard))
    assert len(groups_with(metadata, {"author": pa.array(hashes[:20])})) <= 20
    s3.sizes_sent.clear()
    assert sorted(table.read({"author": hashes[:20]})["number"].to_pylist()) == list(range(20))
    assert sum(s3.sizes_sent) < len(shard) / 5
    s3.sizes_sent.clear()
    assert len(table.read()) == len(hashes)
    assert len(s3.sizes_sent) <= 4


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
