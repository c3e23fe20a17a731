"""Everything that the pipeline stores, under one root."""

import hashlib
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.lake.formats import bring_up_to_date
from deepform_dagster.lake.parquet import Where, read_shard, write_shard
from deepform_dagster.lake.shards import ShardedTable
from deepform_dagster.lake.store import DamagedError, Store
from deepform_dagster.schema.lake import DERIVED_TABLES
from deepform_dagster.schema.table import Table


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def store_at(root: str | Path, s3_client: Any = None) -> Store:
    """Opens a folder or `s3://bucket/prefix`, and writes nothing."""
    if not str(root).startswith("s3://"):
        return DiskStore(Path(root).expanduser().absolute())
    import boto3

    from deepform_dagster.lake.s3 import S3Store

    return S3Store(str(root), s3_client or boto3.client("s3"))


class Lake:
    def __init__(self, store: Store) -> None:
        """Creates the lake if there is none, and upgrades one that an earlier version wrote."""
        self.store = store
        bring_up_to_date(store)

    @classmethod
    def at(cls, root: str | Path, s3_client: Any = None) -> "Lake":
        return cls(store_at(root, s3_client))

    def put_pdf(self, data: bytes) -> str:
        """Stores a file under its hash, which it returns. This also mends a damaged copy."""
        sha256 = sha256_of(data)
        found = self.store.get_tagged(_pdf_key(sha256))
        if not found or found[0] != data:
            self.store.put(_pdf_key(sha256), data)
        return sha256

    def get_pdf(self, sha256: str) -> bytes:
        try:
            data = self.store.get(_pdf_key(sha256))
        except FileNotFoundError as error:
            raise DamagedError(f"the lake holds no PDF with the hash {sha256}") from error
        if sha256_of(data) != sha256:
            raise DamagedError(f"{self.store.location(_pdf_key(sha256))} is damaged")
        return data

    def pdf_path(self, sha256: str, cache: Path) -> Path | None:
        """Gives the lake's own file or, from S3, a copy in `cache`. None if it has none."""
        key = _pdf_key(sha256)
        if not self.store.exists(key):
            return None
        disk = self.store if isinstance(self.store, DiskStore) else DiskStore(cache)
        if not disk.exists(key):
            disk.put(key, self.get_pdf(sha256))
        return Path(disk.location(key))

    def table(
        self, table: Table, sort_by: str | None = None, partition: str | None = None
    ) -> ShardedTable:
        folder = f"lake/{table.name}/{partition}" if partition else f"lake/{table.name}"
        return ShardedTable(self.store, folder, table.arrow, sort_by, table.name in DERIVED_TABLES)

    def write_batch(self, tables: Mapping[str, pa.Table]) -> str:
        """Stores bulky rows, one shard a table. Readers find them by a row that names the batch."""
        batch = uuid.uuid4().hex
        for name, rows in tables.items():
            write_shard(self.store, _batch_key(name, batch), rows)
        return batch

    def read_batch(
        self, name: str, batch: str, where: Where | None = None, schema: pa.Schema | None = None
    ) -> pa.Table:
        key = _batch_key(name, batch)
        try:
            return read_shard(self.store, key, where, schema=schema)
        except FileNotFoundError as error:
            raise DamagedError(f"{self.store.location(key)} is missing") from error

    def batches(self, name: str) -> dict[str, float]:
        """Lists a table's batches, each with the time at which it was written."""
        stamps = self.store.files(f"lake/{name}")
        found = (re.fullmatch(r"([0-9a-f]{32})\.parquet", file) for file in stamps)
        return {match[1]: stamps[match[0]].modified for match in found if match}

    def delete_batch(self, name: str, batch: str) -> None:
        self.store.delete(_batch_key(name, batch))


def _pdf_key(sha256: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", sha256):
        raise DeepformError(f"{sha256!r} is not a SHA-256")
    return f"lake/pdfs/{sha256[:2]}/{sha256}.pdf"


def _batch_key(name: str, batch: str) -> str:
    return f"lake/{name}/{batch}.parquet"
