"""The FCC's clock: its days and timestamps are in Eastern time."""

from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from deepform_dagster.schema.table import Row

EASTERN = ZoneInfo("America/New_York")


def eastern_day(moment: datetime) -> date:
    return moment.astimezone(EASTERN).date()


def timestamps(file: Row) -> list[datetime]:
    """A file's creation and last update, leaving out what is blank or the text `Invalid date`."""
    moments = []
    for key in ("create_ts", "last_update_ts"):
        with suppress(ValueError):
            moment = datetime.fromisoformat(file.get(key) or "")
            moments.append(moment.replace(tzinfo=moment.tzinfo or EASTERN).astimezone(UTC))
    return moments


def last_invoices_by(year: int) -> datetime:
    """When an election's paperwork is taken to have stopped arriving."""
    return datetime(year + 1, 7, 1, tzinfo=EASTERN)
