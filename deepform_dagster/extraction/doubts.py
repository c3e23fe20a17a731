"""Finds why a person should look at a document before relying on it."""

from deepform_dagster.extraction.arithmetic import lines_disagree, net_disagrees
from deepform_dagster.extraction.document import Document
from deepform_dagster.schema.doubts import Doubt
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.table import Row

SURE_OF_VALUE = 0.9
SURE_OF_BLANK = 0.75  # for a field that the document can do without
SURE_OF_PAGES = 0.75
_NEEDED = {
    "credit_memo": ("contract_num", "advertiser", "gross_amount", "station"),
    "disclosure": ("advertiser",),
}


def doubts_about(document: Document, row: Row) -> list[Doubt]:
    kind = document.found.section.kind
    doubts = [
        Doubt("unreadable_page", detail=f"{page.number}: {page.error}")
        for page in document.pages
        if page.error
    ]
    if not any(page.words for page in document.pages):
        return [*doubts, Doubt("no_text")]
    if document.found.kind_confidence < SURE_OF_PAGES:
        doubts.append(Doubt("uncertain_kind"))
    if document.found.extent_confidence < SURE_OF_PAGES:
        doubts.append(Doubt("uncertain_pages"))
    if document.has_missing_pages:
        doubts.append(Doubt("missing_pages"))
    if kind == "other":
        return [*doubts, Doubt("not_a_buy")]
    return doubts + _about_fields(kind, row) + _about_sums(document)


def _about_fields(kind: str, row: Row) -> list[Doubt]:
    doubts = []
    for field in _NEEDED.get(kind, (*FIVE_FIELDS, "station")):
        chance = row[f"{field}_confidence"]
        if row[field] is None:
            if chance < SURE_OF_BLANK or not _can_do_without(field, row):
                doubts.append(Doubt("missing", field))
        elif chance < SURE_OF_VALUE:
            doubts.append(Doubt("uncertain", field))
    return doubts


def _can_do_without(field: str, row: Row) -> bool:
    """Tells whether a document is whole without a field that it does not print.

    Many invoices date their spots and print no flight, and many agencies number no order.
    """
    if field in ("flight_from", "flight_to"):
        return bool(row["lines_add_up"])
    return field == "contract_num" and row["kind"] == "rep_order"


def _about_sums(document: Document) -> list[Doubt]:
    gross, net = document.findings["gross_amount"], document.findings["net_amount"]
    if document.has_all_lines and lines_disagree(gross, document.line_items):
        return [Doubt("lines_disagree", "gross_amount")]
    return [Doubt("net_disagrees", "gross_amount")] if net_disagrees(gross, net) else []
