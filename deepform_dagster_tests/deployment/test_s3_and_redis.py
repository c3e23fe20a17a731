import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import httpx
import pytest

from deepform_dagster.lake.lake import Lake
from deepform_dagster.schema.table import Column, Table
from deepform_dagster.sources.fcc.pace import RedisGate
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import SourceError
from deepform_dagster_tests.sources.fcc_server import FccServer
from deepform_dagster_tests.sources.test_fcc_downloads import assert_one_rate

pytestmark = pytest.mark.deployment

DAY = date(2020, 10, 1)
NUMBERS = Table("numbers", "", (Column("number", "integer", ""),))


@pytest.fixture
def prefix():
    return f"scratch/{uuid.uuid4().hex}"


@pytest.fixture
def lake(s3, prefix):
    return Lake.at(f"s3://deepform/{prefix}", s3)


@pytest.fixture
def redis_url(stack):
    """Another database than the workers', so that they are not held up."""
    stack.up("redis")
    broker = stack.services["worker"]["environment"]["DEEPFORM_REDIS_URL"]
    return stack.on_loopback(broker).removesuffix("/0") + "/1"


def test_the_store_refuses_strangers(stack, s3):
    assert httpx.get(f"{stack.url('s3')}/deepform", trust_env=False).status_code == 403


def test_the_source_takes_the_pdfs_of_its_own_folder(s3, prefix, tmp_path):
    wanted = ["in/a.PDF", "in/x/Peña #1 + 100%.pdf"]
    for name in [*wanted, "in/._a.pdf", "in-old/b.pdf"]:
        s3.put_object(Bucket="deepform", Key=f"{prefix}/{name}", Body=name.encode())
    source = open_source(f"s3://deepform/{prefix}/in", tmp_path, s3)
    listed = source.list_files(DAY)
    assert sorted(source.open(row).read().decode() for row in listed) == wanted

    s3.put_object(Bucket="deepform", Key=f"{prefix}/in/a.PDF", Body=b"revised")
    assert [row["file_name"] for row in source.list_files(DAY) if row not in listed] == ["a.PDF"]


def test_the_source_reads_past_the_first_thousand_keys(s3, prefix, tmp_path):
    def put(number):
        s3.put_object(Bucket="deepform", Key=f"{prefix}/{number}.pdf", Body=b"")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, range(1001)))
    assert len(open_source(f"s3://deepform/{prefix}/", tmp_path, s3).list_files(DAY)) == 1001


def test_a_wrong_bucket_is_named(s3, tmp_path):
    with pytest.raises(SourceError, match="cannot list s3://no-such-bucket"):
        open_source("s3://no-such-bucket", tmp_path, s3).list_files(DAY)


def test_the_lake_keeps_pdfs(lake):
    assert lake.get_pdf(lake.put_pdf(b"%PDF-1.4")) == b"%PDF-1.4"


def test_a_stale_swap_is_refused(lake):
    assert lake.store.swap("key", None, b"first")
    assert not lake.store.swap("key", None, b"second")
    _, tag = lake.store.get_tagged("key")
    assert lake.store.swap("key", tag, b"third")
    assert not lake.store.swap("key", tag, b"fourth")


def test_concurrent_writers_lose_no_row(lake):
    def append(number):
        lake.table(NUMBERS).append(NUMBERS.from_rows([{"number": number}]))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(60)))
    assert sorted(lake.table(NUMBERS).read()["number"].to_pylist()) == list(range(60))


def test_a_release_is_published_and_withdrawn(lake, tmp_path):
    (tmp_path / "datapackage.json").write_text("{}")
    lake.store.put_files(tmp_path, ["datapackage.json"], "release/2020")
    for name in lake.store.files("release/2020"):
        lake.store.delete(f"release/2020/{name}")
    assert not lake.store.exists("release/2020/datapackage.json")


def test_workers_that_share_no_disk_share_one_rate(redis_url, tmp_path, monkeypatch):
    with FccServer() as fcc:
        for name, value in (fcc.environment | {"DEEPFORM_REDIS_URL": redis_url}).items():
            monkeypatch.setenv(name, value)
        assert_one_rate(fcc, [tmp_path / name for name in "abc"], monkeypatch)


def test_a_short_pause_does_not_cut_a_long_one(redis_url):
    gate = RedisGate(redis_url.removesuffix("/1") + "/2")
    gate.close_for(600)
    gate.close_for(1)
    assert gate.try_to_pass(1) > 300
