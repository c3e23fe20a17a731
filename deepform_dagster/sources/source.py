"""The interface that every source has, and the ways in which one can fail."""

from datetime import date
from typing import IO, Protocol

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.table import Row


class SourceError(DeepformError):
    """A listing or a download failed for now. A later run should try it again."""


class WithheldError(SourceError):
    """The source says that a file is gone. It sometimes says so wrongly, so we ask again later."""


class BlockedError(DeepformError):
    """The source cannot be used for now. The run must stop asking it, and must not be retried."""


class ForbiddenError(BlockedError):
    """A request was forbidden. It takes a second one to tell a block from one forbidden file."""


class MaybeBlockedError(BlockedError):
    """The last download of a step was forbidden, and no other was left to tell why."""


class Source(Protocol):
    name: str
    """The text that `open_source` turns back into this source."""

    has_upload_days: bool
    """If false, a listing is of everything that is there now, whatever day is asked for."""

    def list_files(self, day: date) -> list[Row]:
        """Lists every file as a `LISTING` row, or raises. It never gives only some."""

    def open(self, listed: Row) -> IO[bytes]:
        """Opens a seekable copy. Raises `UnreadableFileError` if it can never be had."""
