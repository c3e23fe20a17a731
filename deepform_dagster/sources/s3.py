"""PDFs under a prefix in an S3-compatible store."""

from datetime import date
from typing import Any
from urllib.parse import quote, unquote

from botocore.exceptions import BotoCoreError, ClientError

from deepform_dagster.reading.opening import check_size
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.file_ids import has_pdf_extension, is_visible_pdf
from deepform_dagster.sources.source import SourceError


class S3Source:
    has_upload_days = False

    def __init__(self, url: str, client: Any) -> None:
        """`client` is a boto3 S3 client."""
        self.name = url.rstrip("/")
        self._bucket, _, path = self.name.removeprefix("s3://").partition("/")
        # `filings` means that folder, and not `filings-old` too.
        self._prefix = f"{path}/" if path and not has_pdf_extension(path) else path
        self._client = client

    def list_files(self, day: date) -> list[Row]:
        paginator = self._client.get_paginator("list_objects_v2")
        start = self._prefix.rfind("/") + 1
        try:
            return [
                self._listed(entry)
                for page in paginator.paginate(Bucket=self._bucket, Prefix=self._prefix)
                for entry in page.get("Contents", [])
                if is_visible_pdf(entry["Key"][start:])
            ]
        except (BotoCoreError, ClientError) as error:
            raise SourceError(f"cannot list {self.name}: {_one_line(error)}") from error

    def fetch(self, listed: Row) -> bytes:
        bucket, _, key = unquote(listed["key"]).removeprefix("s3://").partition("/")
        try:
            reply = self._client.get_object(Bucket=bucket, Key=key)
            with reply["Body"]:
                check_size(reply["ContentLength"])
                return bytes(reply["Body"].read())
        except (BotoCoreError, ClientError) as error:
            raise SourceError(f"cannot download the file: {_one_line(error)}") from error

    def _listed(self, entry: dict[str, Any]) -> Row:
        path = f"{self._bucket}/{entry['Key']}"
        return {
            "key": f"s3://{quote(path)}",
            "version": entry["ETag"].strip('"'),
            "source": f"s3://{path}",
            "file_name": path.rpartition("/")[2],
            "availability": "available",
        }


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
