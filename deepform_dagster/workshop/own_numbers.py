"""Decides which field a label's "number of the document" is."""

from dataclasses import replace

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.page import Page
from deepform_dagster.schema.kinds import BILLS
from deepform_dagster.values import comparable
from deepform_dagster.workshop.labels.label import Label


def with_number_placed(label: Label, pages: list[Page]) -> Label:
    """Makes `own_num` the order's number, or the invoice's, where the label lacks that field.

    On an invoice some labellers took the order's number, which the shipped model tells apart.
    """
    rows = extract_filing(pages, shipped_model(), sections=list(label.sections)).documents
    main = next(row for row in rows if row["is_main"])
    is_order = comparable(label.own_num) == comparable(main["contract_num"])
    field = "invoice_num" if main["kind"] in BILLS and not is_order else "contract_num"
    return replace(label, values={field: label.own_num} | label.values)
