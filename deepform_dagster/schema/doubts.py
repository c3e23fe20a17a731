"""Why a document needs review. Code works with a doubt's code and field; people get its words."""

from collections.abc import Iterable
from typing import NamedTuple

from deepform_dagster.schema.table import Row

WORDINGS = {
    "unreadable_file": "the file could not be read",
    "unreadable_page": "page {detail}",
    "no_text": "no text was found",
    "uncertain_kind": "its kind is uncertain",
    "uncertain_pages": "where it starts or ends is uncertain",
    "missing_pages": "pages are missing",
    "not_a_buy": "it is not an order, an invoice or a disclosure form",
    "overwritten": "another buy has overwritten its file, and both count until you forget one",
    "missing": "no {field} was found",
    "uncertain": "{field} is uncertain",
    "lines_disagree": "its line items do not add up to {field}",
    "net_disagrees": "its net does not fit {field}",
}
_BETWEEN = "; "


class Doubt(NamedTuple):
    code: str  # a key of WORDINGS
    field: str = ""  # the field whose correction settles it, if there is one
    detail: str = ""

    def in_words(self, field_title: str = "") -> str:
        return WORDINGS[self.code].format(field=field_title or self.field, detail=self.detail)


def doubt_columns(doubts: Iterable[Doubt]) -> Row:
    """Gives `doubts`, `needs_review` and `review_reason`, which always agree."""
    doubts = list(dict.fromkeys(doubts))
    codes = (":".join(doubt).rstrip(":").replace(";", ",") for doubt in doubts)
    return {
        "doubts": _BETWEEN.join(codes) or None,
        "needs_review": bool(doubts),
        "review_reason": _BETWEEN.join(doubt.in_words() for doubt in doubts) or None,
    }


def doubts_in(column: str | None) -> list[Doubt]:
    """Reads a value of the `doubts` column."""
    return [Doubt(*code.split(":", 2)) for code in column.split(_BETWEEN)] if column else []
