"""The tables that the ledger takes and gives: sponsors, buys, spending and the released ones."""

from deepform_dagster.schema.documents import DOCUMENTS, FILE_ID, LINE_ITEMS
from deepform_dagster.schema.listing import FCC_COLUMNS
from deepform_dagster.schema.sponsors import CANDIDATE, COMMITTEE, SPONSOR, SPONSOR_ID
from deepform_dagster.schema.table import Column, Table

UNKNOWN_YEAR = "unknown"

_BUY_ID = Column("buy_id", "text", "Joins a buy to its documents within a release.")
_STATION = Column("station", "text", "The FCC facility's call sign, else the station as printed.")
_YEAR = Column("election_year", "text", f"An even year, or `{UNKNOWN_YEAR}`.")
_FCC = {column.name: column for column in FCC_COLUMNS}

FILES = Table(
    "files",
    "One row per listed file, whether or not it was read.",
    (
        FILE_ID,
        *(column for column in FCC_COLUMNS if column.name != "changed_at"),
        Column("is_withdrawn", "boolean", "The file has since been removed from its source."),
        _YEAR,
    ),
)

VERDICT_COLUMNS = (
    _BUY_ID,
    Column("counts_as", "text", "`ordered` or `invoiced`. Blank if it counts for nothing."),
    Column("counted_amount", "money", "The dollars that it adds to its buy under `counts_as`."),
    Column("count_reason", "text", "Why it counts, or does not."),
    Column("buy_election_year", "text", "The release that holds its buy."),
)

RELEASED_DOCUMENTS = Table(
    DOCUMENTS.name,
    f"{DOCUMENTS.description} Do not add up `gross_amount`: one buy is filed many times.",
    (
        *DOCUMENTS.columns,
        Column("corrected_fields", "text", "The fields whose values a person has corrected."),
        SPONSOR_ID,
        SPONSOR,
        COMMITTEE,
        *VERDICT_COLUMNS,
        *FILES.columns[1:],
    ),
)


def _in_doubt(measure: str) -> Column:
    return Column(
        f"{measure}_needs_review_amount",
        "money",
        f"The part of `{measure}_amount` that rests on values that need review.",
    )


def _estimated(measure: str) -> Column:
    return Column(
        f"{measure}_estimated_amount",
        "money",
        f"The part of `{measure}_amount` whose week is prorated, not read from line items.",
    )


_FILE_PAGES = "as `file_id#first_page`, separated by semicolons"

BUYS = Table(
    "buys",
    "One row per buy: an order at a station, with its revisions, invoices and credits.",
    (
        _BUY_ID,
        _STATION,
        Column("contract_num", "text", "The station's order number, else the rep's."),
        Column("rep_num", "text", "The rep firm's or agency's number for the buy."),
        SPONSOR_ID,
        SPONSOR,
        Column("ordered_amount", "money", "Gross dollars of the latest version of the order."),
        Column("invoiced_amount", "money", "Gross dollars of distinct invoices, less credits."),
        Column("credited_amount", "money", "The credits within `invoiced_amount`; below zero."),
        Column("flight_from", "date", "First day of the order that counts, else of the invoices."),
        Column("flight_to", "date", "Last day of the order that counts, else of the invoices."),
        Column("is_cancelled", "boolean", "The latest version of the order is for nothing."),
        Column("is_revision_order_unknown", "boolean", "Which version is latest can't be told."),
        Column("needs_review", "boolean", "A person should check it before relying on it."),
        Column("review_reason", "text", "Why it needs review, in words."),
        _in_doubt("ordered"),
        _in_doubt("invoiced"),
        Column("counted_documents", "text", f"The documents that count, {_FILE_PAGES}."),
        Column("superseded_documents", "text", "Its other documents, each with the reason."),
        Column("note", "text", "How its documents were joined, and anything else worth knowing."),
        Column("channel", "text", "The station or channel codes that its documents print."),
        Column("agency", "text", "The buying agency."),
        COMMITTEE,
        CANDIDATE,
        _FCC["facility_id"],
        _FCC["market"],
        _YEAR,
    ),
)

SPENDING = Table(
    "spending",
    "One row per sponsor, station and broadcast week. Never add ordered to invoiced dollars.",
    (
        SPONSOR_ID,
        SPONSOR,
        _STATION,
        Column("week", "date", "The broadcast week's Monday. Blank if no document gives dates."),
        Column("ordered_amount", "money", "Gross dollars ordered for the week."),
        Column("invoiced_amount", "money", "Gross dollars invoiced for the week, less credits."),
        Column("is_estimate", "boolean", "Some of the row's dollars are prorated."),
        _estimated("ordered"),
        _estimated("invoiced"),
        _in_doubt("ordered"),
        _in_doubt("invoiced"),
        COMMITTEE,
        _FCC["facility_id"],
        _FCC["market"],
        _YEAR,
    ),
)

RELEASED_TABLES = (RELEASED_DOCUMENTS, LINE_ITEMS, BUYS, SPENDING)
