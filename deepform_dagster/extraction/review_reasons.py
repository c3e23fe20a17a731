"""Why a person should look at a document before relying on it."""

from deepform_dagster.extraction.document import Document
from deepform_dagster.schema.documents import FIVE_FIELDS
from deepform_dagster.schema.table import Row

SURE_OF_VALUE = 0.9
SURE_OF_PAGES = 0.75
_NEEDED = {
    "credit_memo": ("contract_num", "advertiser", "gross_amount", "station"),
    "disclosure": ("advertiser",),
}


def review_reasons(document: Document, row: Row) -> list[str]:
    kind = document.found.section.kind
    reasons = [f"page {page.number}: {page.error}" for page in document.pages if page.error]
    if not any(page.words for page in document.pages):
        return [*reasons, "no text was found"]
    if document.found.kind_confidence < SURE_OF_PAGES:
        reasons.append("its kind is uncertain")
    if document.found.extent_confidence < SURE_OF_PAGES:
        reasons.append("where it starts or ends is uncertain")
    if document.has_missing_pages:
        reasons.append("pages are missing")
    if kind == "other":
        return [*reasons, "it is not an order, an invoice or a disclosure form"]
    for field in _NEEDED.get(kind, (*FIVE_FIELDS, "station")):
        if row[field] is None:
            reasons.append(f"no {field} was found")
        elif row[f"{field}_confidence"] < SURE_OF_VALUE:
            reasons.append(f"{field} is uncertain")
    return reasons
