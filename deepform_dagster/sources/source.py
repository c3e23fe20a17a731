"""The interface that every source has, and the ways in which one can fail."""

from datetime import date
from typing import Protocol

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.table import Row


class SourceError(DeepformError):
    """A listing or a download failed for now. A later run should try it again."""


class BlockedError(DeepformError):
    """The source refuses us. The run must stop, and must not be retried."""


class Source(Protocol):
    name: str
    """The text that `open_source` turns back into this source."""

    has_upload_days: bool
    """Without them a listing is of everything there now, whatever day is asked for."""

    def list_files(self, day: date) -> list[Row]:
        """One `LISTING` row per key: all of them, or an error, but never a part."""

    def fetch(self, listed: Row) -> bytes:
        """Raises `UnreadableFileError` if this version of the file can never be had."""
