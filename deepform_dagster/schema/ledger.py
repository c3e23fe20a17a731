"""The tables of a release, and those that the ledger keeps to build it."""

from deepform_dagster.schema.documents import DOCUMENTS, FILE_ID, FIRST_PAGE, LINE_ITEMS
from deepform_dagster.schema.listing import FCC_COLUMNS
from deepform_dagster.schema.places import PLACE_COLUMNS
from deepform_dagster.schema.sponsors import (
    CANDIDATE,
    COMMITTEE,
    PROFILE_COLUMNS,
    SIDE_COLUMNS,
    SPONSOR,
    SPONSOR_ID,
)
from deepform_dagster.schema.table import Column, Table

UNKNOWN_YEAR = "unknown"
CHANGE_KINDS = ("new", "increased", "reduced", "cancelled", "invoiced", "withdrawn")


def _columns(columns: tuple[Column, ...], *names: str) -> tuple[Column, ...]:
    by_name = {column.name: column for column in columns}
    return tuple(by_name[name] for name in names)


def _except(columns: tuple[Column, ...], *names: str) -> tuple[Column, ...]:
    return tuple(column for column in columns if column.name not in names)


def _in_doubt(prefix: str) -> Column:
    meaning = f"The part of `{prefix}amount` that rests on values that need review."
    return Column(f"{prefix}needs_review_amount", "money", meaning)


def _estimated(prefix: str) -> Column:
    meaning = f"The part of `{prefix}amount` that is prorated, not read from line items."
    return Column(f"{prefix}estimated_amount", "money", meaning)


_BUY_ID = Column("buy_id", "text", "The buy's id. It is never given to another buy.")
_YEAR = Column("election_year", "text", f"An even year, or `{UNKNOWN_YEAR}`.")
_WEEK = Column("week", "date", "The broadcast week's Monday. Blank if no document gives dates.")
_STATION = Column("station", "text", "The call sign that filed it, else the station as printed.")
_AMOUNT = Column(
    "amount",
    "money",
    "The figure to quote: gross dollars invoiced for the days that invoices cover, "
    "and ordered for the rest.",
)
_BASIS = Column("amount_basis", "text", "What `amount` rests on: `invoiced`, `ordered` or `mixed`.")
_BUY_COUNT = Column("buys", "integer", "The number of its buys.")
_CITED = "as `file_id#first_page`"

PLACE_NAMES = [column.name for column in PLACE_COLUMNS]
_WHERE = _columns(PLACE_COLUMNS, "call_sign", "market", "state")
_MARKET_NAME = Column("market_name", "text", "`market` spelled out, to search or to print.")
_WHERE_ELSE = (
    _STATION,
    _MARKET_NAME,
    *_columns(PLACE_COLUMNS, "service", "network", "facility_id"),
)

FILES = Table(
    "files",
    "One row per listed file, whether or not it was read.",
    (
        FILE_ID,
        *_except(FCC_COLUMNS, "changed_at"),
        Column("filed_on", "date", "The day the file was uploaded, else the day first seen."),
        Column("withdrawn_on", "date", "The day the file was removed from its source."),
        Column("is_withdrawn", "boolean", "The file has since been removed from its source."),
        _YEAR,
    ),
)

LISTED_STATIONS = Table(
    "listed_stations",
    "One row per station and election year whose folders at the FCC were listed.",
    (_YEAR, *PLACE_COLUMNS),
)

BUY_IDS = Table(
    "buy_ids",
    "One row per id that a document's buy has ever had.",
    (
        _BUY_ID,
        *_columns(DOCUMENTS.columns, "sha256"),
        FIRST_PAGE,
        Column("name", "text", "The station and number that it was made from. Blank pins the id."),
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
        *PLACE_COLUMNS,
        *_except(FILES.columns, FILE_ID.name, *PLACE_NAMES),
    ),
)

BUYS = Table(
    "buys",
    "One row per buy: an order, with its revisions, invoices and credits. "
    "If it covers several stations, it has only the place that they share.",
    (
        SPONSOR,
        _AMOUNT,
        _BASIS,
        *_WHERE,
        Column("flight_from", "date", "First day of the order that counts, else of the invoices."),
        Column("flight_to", "date", "Last day of the order that counts, else of the invoices."),
        *SIDE_COLUMNS,
        Column("is_cancelled", "boolean", "The latest version of the order is for nothing."),
        Column("needs_review", "boolean", "A person should check it before relying on it."),
        Column("review_reason", "text", "Why it needs review, in words."),
        Column("first_filed", "date", "The day its first order or bill was filed or first seen."),
        Column("last_filed", "date", "The day its last order or bill was filed or first seen."),
        Column("url", "text", "The URL or path of the first document that counts."),
        Column("ordered_amount", "money", "Gross dollars of the latest version of the order."),
        Column("invoiced_amount", "money", "Gross dollars of distinct invoices, less credits."),
        Column("credited_amount", "money", "The credits within `invoiced_amount`; below zero."),
        *map(_in_doubt, ("", "ordered_", "invoiced_")),
        Column("contract_num", "text", "The station's order number, else the rep's."),
        Column("rep_num", "text", "The rep firm's or agency's number for the buy."),
        *_columns(DOCUMENTS.columns, "estimate_num", "product"),
        Column("agency", "text", "The buying agency."),
        *_WHERE_ELSE,
        Column("channel", "text", "The station or channel codes that its documents print."),
        Column("is_revision_order_unknown", "boolean", "Which version is latest can't be told."),
        Column("doubts", "text", "The reasons for review as codes, such as `no_station`."),
        Column("note", "text", "How its documents were joined, and anything else worth knowing."),
        Column("counted_documents", "text", f"The documents that count, {_CITED}."),
        Column("superseded_documents", "text", "Its other documents, each with the reason."),
        _BUY_ID,
        SPONSOR_ID,
        COMMITTEE,
        CANDIDATE,
        _YEAR,
    ),
)

WEEKLY_AMOUNTS = (
    _estimated(""),
    _in_doubt(""),
    Column("ordered_amount", "money", "Gross dollars ordered for the week."),
    Column("invoiced_amount", "money", "Gross dollars invoiced for the week, less credits."),
    *map(_estimated, ("ordered_", "invoiced_")),
    *map(_in_doubt, ("ordered_", "invoiced_")),
)
_IS_ESTIMATE = Column("is_estimate", "boolean", "Some of the row's dollars are prorated.")

SPENDING = Table(
    "spending",
    "One row per sponsor, race, station and broadcast week. Never add ordered to invoiced dollars.",
    (
        SPONSOR,
        _WEEK,
        _AMOUNT,
        _BASIS,
        *_WHERE,
        *SIDE_COLUMNS,
        *WEEKLY_AMOUNTS,
        _IS_ESTIMATE,
        *_WHERE_ELSE,
        SPONSOR_ID,
        COMMITTEE,
        _YEAR,
    ),
)

BUY_WEEKS = Table(
    "buy_weeks",
    "One row per buy, station and broadcast week: each buy's share of a row of `spending`.",
    (_BUY_ID, _WEEK, _AMOUNT, _BASIS, *_WHERE, *WEEKLY_AMOUNTS, _IS_ESTIMATE, *_WHERE_ELSE, _YEAR),
)

SPONSORS = Table(
    "sponsors",
    "One row per sponsor that has a buy, and one with no name for buys that have no sponsor.",
    (
        SPONSOR,
        _AMOUNT,
        *_except(PROFILE_COLUMNS, SPONSOR.name, SPONSOR_ID.name),
        _in_doubt(""),
        _BUY_COUNT,
        SPONSOR_ID,
        _YEAR,
    ),
)

STATIONS = Table(
    "stations",
    "One row per station, and one with no call sign for buys and files whose station is unknown.",
    (
        *_WHERE,
        Column("amount", "money", "The sum of `amount`; 0 only if it was listed and all was read."),
        Column("is_listed", "boolean", "Its folders at the FCC were listed, or it has a file."),
        Column("files_listed", "integer", "Its files, whether or not they were read."),
        Column("files_read", "integer", "Its files that were read."),
        Column("files_failed", "integer", "Its files that could not be read."),
        Column("files_awaiting_review", "integer", "Its files that were read and need review."),
        _in_doubt(""),
        _BUY_COUNT,
        *_WHERE_ELSE[1:],
        _YEAR,
    ),
)

_LINE_FIRST = ("program", "date_from", "date_to", "spots", "length_seconds", "rate")

SPOTS = Table(
    "spots",
    "One row per line item that counts toward `amount`: invoiced, or ordered and not yet invoiced.",
    (
        SPONSOR,
        *_WHERE,
        *_columns(LINE_ITEMS.columns, *_LINE_FIRST),
        Column("rate_per_30s", "money", "`rate` scaled to 30 seconds. Blank without a length."),
        *_columns(LINE_ITEMS.columns, "amount"),
        Column("amount_basis", "text", "`invoiced` if it is from a bill, else `ordered`."),
        *SIDE_COLUMNS,
        *_except(LINE_ITEMS.columns, *_LINE_FIRST, "amount", "station"),
        Column("needs_review", "boolean", "Its buy needs review."),
        *_columns(DOCUMENTS.columns, "lines_add_up"),
        *_WHERE_ELSE,
        _BUY_ID,
        SPONSOR_ID,
        _YEAR,
    ),
)

CHANGES = Table(
    "changes",
    "One row per event in a buy's life, the newest first.",
    (
        Column("changed_on", "date", "The day the document was filed, first seen or withdrawn."),
        Column("change", "text", f"One of {', '.join(f'`{kind}`' for kind in CHANGE_KINDS)}."),
        SPONSOR,
        Column("amount_before", "money", "The buy's `amount` before. Blank if it had none."),
        Column("amount_after", "money", "The buy's `amount` after."),
        *_WHERE,
        *SIDE_COLUMNS,
        Column("url", "text", "The URL or path of the document."),
        FILE_ID,
        FIRST_PAGE,
        *_WHERE_ELSE,
        _BUY_ID,
        Column("step", "integer", "The event's place in its buy's life, from 1."),
        SPONSOR_ID,
        _YEAR,
    ),
)

RELEASED_TABLES = (
    SPENDING,
    BUYS,
    SPONSORS,
    STATIONS,
    SPOTS,
    CHANGES,
    BUY_WEEKS,
    RELEASED_DOCUMENTS,
    LINE_ITEMS,
)
