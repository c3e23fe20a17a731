"""Finds why a person should look at a document before relying on it."""

from deepform_dagster.extraction.document import Document
from deepform_dagster.schema.doubts import Doubt
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.table import Row

SURE_OF_VALUE = 0.9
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
    for field in _NEEDED.get(kind, (*FIVE_FIELDS, "station")):
        if row[field] is None:
            doubts.append(Doubt("missing", field))
        elif row[f"{field}_confidence"] < SURE_OF_VALUE:
            doubts.append(Doubt("uncertain", field))
    return doubts
