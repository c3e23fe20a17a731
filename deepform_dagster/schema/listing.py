"""What a source says about its files, before any of them is downloaded."""

from pathlib import Path
from typing import NamedTuple

from deepform_dagster.schema.table import Column, Table


class FoundFile(NamedTuple):
    """A file to extract without the lake."""

    file_id: str
    source: str
    content: Path | Exception
    """Where its bytes are, or why it cannot be read."""


FCC_COLUMNS = (
    Column("call_sign", "text", "The station whose public file holds it. Blank for cable."),
    Column("facility_id", "text", "The FCC's id of that station or cable system."),
    Column("service", "text", "`TV`, `CABLE`, `AM`, `FM`, or `DBS` or `SDARS` for satellite."),
    Column("market", "text", "The station's Nielsen market."),
    Column("state", "text", "The state of the station's community of license."),
    Column("network", "text", "The station's network affiliation."),
    Column("folder_path", "text", "The file's folder in the station's public file."),
    Column("folder_year", "integer", "The year in the folder path."),
    Column("category", "text", "From the folder path: `Federal`, `State`, `Local` and so on."),
    Column("office", "text", "From the folder path: the office sought, where it is given."),
    Column("folder_office", "text", "That office as a code, such as `us_senate` or `governor`."),
    Column("folder_state", "text", "From the folder path: the race's state, as two letters."),
    Column("folder_district", "text", "From the folder path: the House district, as two digits."),
    Column("buyer", "text", "From the folder path: the station's name for the buyer."),
    Column("uploaded_at", "datetime", "When it was uploaded. Blank on later events."),
    Column("changed_at", "datetime", "When it was last uploaded, moved, renamed or withdrawn."),
)
_OF_A_STATION = ("call_sign", "facility_id", "service", "market", "state", "network")

LISTING = Table(
    "listing",
    "One row per file that a source holds or has withdrawn.",
    (
        Column("key", "text", "Names the file among all sources. `file_id` derives from it."),
        Column("version", "text", "Changes when the file's content may have changed."),
        Column("source", "text", "The path or URL that the file comes from."),
        Column("file_name", "text", "The file's name, with its extension."),
        Column(
            "availability",
            "text",
            "`available`, `withdrawn`, `unpacked` (a ZIP, whose members have rows of their own) "
            "or, from version 0.1, `unsupported` (not called a PDF, and so not fetched).",
        ),
        *FCC_COLUMNS,
    ),
)

WALKS = Table(
    "walks",
    "One row each time that a station's folders of an election were listed to their end.",
    (
        *(column for column in FCC_COLUMNS if column.name in _OF_A_STATION),
        Column("year", "integer", "The year that was asked for."),
        Column("words", "text", "The `DEEPFORM_FCC_WORDS` in force. Blank if all was listed."),
        Column("walked_at", "datetime", "When."),
    ),
)
