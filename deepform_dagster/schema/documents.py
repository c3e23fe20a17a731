"""The tables that extraction produces: `documents` and `line_items`."""

from deepform_dagster.schema.fields import FIELD_COLUMNS, FIELDS
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.schema.places import STATION_CLUES
from deepform_dagster.schema.table import Column, Table

_BOX = "as `x0 y0 x1 y1` in points from the upright page's top left"


def _evidence(field: str) -> tuple[Column, ...]:
    return (
        Column(f"{field}_confidence", "number", f"Chance, 0 to 1, that `{field}` is right."),
        Column(f"{field}_page", "integer", f"The page on which `{field}` is printed."),
        Column(f"{field}_box", "text", f"Where `{field}` is printed, {_BOX}."),
    )


FILE_ID = Column("file_id", "text", "The FCC's id, or the file name's stem made unique.")
FIRST_PAGE = Column("first_page", "integer", "The document's first page in its file, from 1.")

DOCUMENTS = Table(
    "documents",
    "One row per document in a file, or one error row for a file that could not be read.",
    (
        FILE_ID,
        FIRST_PAGE,
        Column("last_page", "integer", "The document's last page in its file."),
        Column("kind", "text", f"One of {', '.join(KINDS)}."),
        Column(
            "is_main",
            "boolean",
            "The file's first contract, invoice or credit memo; else its first rep order; "
            "else its first document.",
        ),
        *FIELD_COLUMNS,
        Column("lines_add_up", "boolean", "Whether its line items add up to `gross_amount`."),
        Column("has_missing_pages", "boolean", "Its page numbers show that pages are missing."),
        Column("is_scanned", "boolean", "Its first page was read by OCR."),
        Column("layout", "text", "A code that most documents of one template share."),
        Column("needs_review", "boolean", "A person should check it before relying on it."),
        Column("review_reason", "text", "Why it needs review, in words."),
        Column("doubts", "text", "The same reasons as codes, such as `uncertain:gross_amount`."),
        Column("status", "text", "`ok` or `error`."),
        Column("error", "text", "Why the file could not be read."),
        Column("kind_confidence", "number", "Chance, 0 to 1, that `kind` is right."),
        *(column for field in FIELDS for column in _evidence(field)),
        STATION_CLUES,
        Column("source", "text", "The path or URL that the file came from."),
        Column("sha256", "text", "The SHA-256 of the file."),
        Column("model_version", "text", "The model that extracted the values."),
    ),
)

# The hour, on the station's clock, at which each part of the broadcast day begins.
DAYPARTS = {
    "morning": 5,
    "daytime": 9,
    "early_fringe": 16,
    "prime": 19,
    "late_night": 23,
    "overnight": 2,
}
ROTATION, LONGEST_DAYPART_HOURS = "rotation", 7

LINE_ITEMS = Table(
    "line_items",
    "One row per schedule line and week, or per aired spot.",
    (
        FILE_ID,
        FIRST_PAGE,
        Column("program", "text", "The program or time period that was bought."),
        Column("date_from", "date", "First day on which the row's spots may air, or the air date."),
        Column("date_to", "date", "Last day on which the row's spots may air, or the air date."),
        Column("spots", "integer", "Number of spots."),
        Column("rate", "money", "Gross dollars per spot."),
        Column("amount", "money", "Gross dollars for the row."),
        Column("air_time", "text", "The time aired, or the time slot ordered, as printed."),
        Column("time_from", "text", "The start of the time slot ordered, as 24-hour `HH:MM`."),
        Column("time_to", "text", "The end of the time slot ordered, as 24-hour `HH:MM`."),
        Column("aired_at", "text", "The time at which the spot aired, as 24-hour `HH:MM`."),
        Column(
            "daypart",
            "text",
            "The part of the day in which it aired, else in which the middle of its slot lies: "
            + ", ".join(f"`{name}` from {hour:02}:00" for name, hour in DAYPARTS.items())
            + f"; `{ROTATION}` for a slot of over {LONGEST_DAYPART_HOURS} hours. "
            "News from 21:00, and what follows it, is `late_night`.",
        ),
        Column("time_class", "text", "The class of time or priority, as printed."),
        Column("station", "text", "The row's own station, where its document covers several."),
        Column(
            "length_seconds", "integer", "All the seconds that the rate buys: 30 for `:15/:15`."
        ),
        Column("ad_id", "text", "The Ad-ID or ISCI code of the copy that aired."),
        Column("page", "integer", "The page on which the row is printed."),
        Column("box", "text", f"Where the row is printed, {_BOX}."),
    ),
)
