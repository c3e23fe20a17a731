"""Files under a prefix in an S3-compatible store."""

import io
import shutil
from datetime import date
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import quote, unquote

from botocore.exceptions import BotoCoreError, ClientError

from deepform_dagster.reading.opening import check_size
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.contents import HEAD_BYTES, is_for_the_reader, is_zip
from deepform_dagster.sources.litter import HOME_MARK, IN_A_HOME, is_litter
from deepform_dagster.sources.source import SourceError


class S3Source:
    has_upload_days = False

    def __init__(self, url: str, client: Any) -> None:
        """`url` names a folder or one object. `client` is a boto3 S3 client."""
        self.name = url.rstrip("/")
        self._bucket, _, self._path = self.name.removeprefix("s3://").partition("/")
        self._client = client

    def list_files(self, day: date) -> list[Row]:
        # `filings` means that folder, and not `filings-old` too.
        folder = f"{self._path}/" if self._path else ""
        entries = self._under(folder)
        if folder and not entries:
            entries = {
                key: tag for key, tag in self._under(self._path).items() if key == self._path
            }
        homes = [key.removesuffix(HOME_MARK) for key in entries if key.endswith(HOME_MARK)]
        ours = tuple(f"{home}{name}/" for home in homes for name in IN_A_HOME)
        return [
            self._listed(key, tag)
            for key, tag in entries.items()
            if not (key.endswith("/") or key.startswith(ours) or is_litter(key[len(folder) :]))
        ]

    def open(self, listed: Row) -> IO[bytes]:
        """Of a file that is neither a PDF nor a ZIP, such as a video, only the start is fetched."""
        bucket, _, key = unquote(listed["key"]).removeprefix("s3://").partition("/")
        try:
            reply = self._client.get_object(Bucket=bucket, Key=key)
            body = reply["Body"]
            with body:
                head = body.read(HEAD_BYTES)
                if is_zip(head):
                    copy = TemporaryFile()  # noqa: SIM115 - the caller closes it
                    copy.write(head)
                    shutil.copyfileobj(body, copy)
                    return copy
                if not is_for_the_reader(key, head):
                    return io.BytesIO(head)
                check_size(reply["ContentLength"])
                return io.BytesIO(head + body.read())
        except (BotoCoreError, ClientError) as error:
            raise SourceError(f"cannot download the file: {_one_line(error)}") from error

    def _under(self, prefix: str) -> dict[str, str]:
        """Each object's ETag, by its key."""
        paginator = self._client.get_paginator("list_objects_v2")
        try:
            pages = paginator.paginate(Bucket=self._bucket, Prefix=prefix)
            return {e["Key"]: e["ETag"] for page in pages for e in page.get("Contents", [])}
        except (BotoCoreError, ClientError) as error:
            raise SourceError(f"cannot list {self.name}: {_one_line(error)}") from error

    def _listed(self, key: str, tag: str) -> Row:
        path = f"{self._bucket}/{key}"
        return {
            "key": f"s3://{quote(path)}",
            "version": tag.strip('"'),
            "source": f"s3://{path}",
            "file_name": path.rpartition("/")[2],
            "availability": "available",
        }


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
