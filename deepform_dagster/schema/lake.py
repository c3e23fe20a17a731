"""The tables in which the pipeline keeps its own accounts."""

from deepform_dagster.schema.documents import FILE_ID
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.table import Column, Table

_LISTED_AT = Column("listed_at", "datetime", "When we listed it.")
_SHA256 = Column("sha256", "text", "The SHA-256 of the file.")

# The tables whose rows the pipeline makes again by itself, if a shard of theirs is lost.
DERIVED_TABLES = frozenset(
    {"readings", "extractions", "searchable_copies", "second_looks"}
    | {"complete_listings", "sponsors", "buy_ids", "builds"}
)

LISTED_FILES = Table(
    "listed_files",
    "One row each time that a source said something new of a file.",
    (
        Column("day", "date", "The partition: the day of the upload, else the day first seen."),
        Column("origin", "text", "The source that listed it: `fcc`, a folder or an S3 prefix."),
        _LISTED_AT,
        *LISTING.columns,
    ),
)

COMPLETE_LISTINGS = Table(
    "complete_listings",
    "One row each time that a finished day was listed to its end.",
    (Column("scope", "text", "The day."), _LISTED_AT),
)


def _outcomes(name: str, input_is: str, output_is: str) -> Table:
    return Table(
        name,
        "One row per attempt. The last row of an input is the one in force.",
        (
            Column("input", "text", input_is),
            Column("version", "text", "Of the code, model and data that made the output."),
            Column("output", "text", output_is),
            Column("error", "text", "Why it failed. Any output is then from an earlier version."),
            Column("failures", "integer", "Failed attempts in a row at this version."),
            Column("retry_at", "datetime", "When to try again. Blank if that would not help."),
        ),
    )


DOWNLOADS = _outcomes("downloads", "The listed key and version.", _SHA256.description)
READINGS = _outcomes("readings", _SHA256.description, "The batch of its pages and tokens.")
EXTRACTIONS = _outcomes("extractions", _SHA256.description, "The batch of its documents and lines.")
SEARCHABLE_COPIES = _outcomes("searchable_copies", _SHA256.description, "The folder of the copy.")

SECOND_LOOKS = Table(
    "second_looks",
    "One row per region that extraction had read again, enlarged.",
    (
        _SHA256,
        Column("region", "text", "The reader's version, the page and the box."),
        Column("text", "text", "What was read there."),
    ),
)

BUILDS = Table(
    "builds",
    "One row each time that the sponsors or a year's release were brought up to date.",
    (
        Column("name", "text", "`sponsors`, or the year."),
        Column("inputs", "text", "The state of the lake that it was built from."),
        Column("details", "text", "What it holds, as JSON."),
    ),
)

MANIFESTS = Table(
    "manifests",
    "One row each time that a label manifest was read.",
    (
        Column("name", "text", "The partition."),
        Column("path", "text", "Where the manifest is."),
        Column("pdfs", "text", "The folder of its files. Blank if they come from its URLs."),
    ),
)

TRAINING_FILES = Table(
    "training_files",
    "One row per label of a manifest.",
    (FILE_ID, _SHA256, Column("error", "text", "Why the label has no tokens to train on.")),
)
