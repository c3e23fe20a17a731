"""Turns what a person types as SOURCE into a source."""

from pathlib import Path
from typing import Any

from deepform_dagster.sources.folder import FolderSource
from deepform_dagster.sources.source import Source


def open_source(name: str, home: Path, s3_client: Any = None) -> Source:
    """Opens `fcc`, an `s3://` prefix or a path. `home` is the folder that holds our state."""
    if name == "fcc":
        from deepform_dagster.sources.fcc.source import FccSource

        return FccSource.from_environment(home)
    if name.startswith("s3://"):
        import boto3

        from deepform_dagster.sources.s3 import S3Source

        return S3Source(name, s3_client or boto3.client("s3"))
    return FolderSource(name, home)
