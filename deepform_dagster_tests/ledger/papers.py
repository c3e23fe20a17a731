"""Rows as extraction gives them, written briefly."""

from datetime import date
from decimal import Decimal

import pyarrow as pa

from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.sponsors import SPELLINGS

LISTED = pa.schema(
    [
        *LISTING.arrow,
        ("file_id", pa.string()),
        ("filed_on", pa.date32()),
        ("withdrawn_on", pa.date32()),
    ]
)


def october(day):
    """The 5th is a Monday."""
    return date(2020, 10, day)


def paper(kind, amount, **fields):
    """`lines` are (first day, last day, amount[, other columns]). `fields` may be the listing's."""
    return {
        "kind": kind,
        "gross_amount": None if amount is None else Decimal(str(amount)),
        "station": "WAAA",
        "contract_num": "507337",
        "advertiser": "Ada Quill for Senate",
        "flight_from": october(5),
        "flight_to": october(11),
        "first_page": 1,
        "is_main": True,
        "status": "ok",
        "needs_review": False,
    } | fields


def contract(amount, revision=None, day=None, **fields):
    stamp = {
        "revision_num": None if revision is None else str(revision),
        "revision_date": day and date(2020, 9, day),
    }
    return paper("contract", amount, **stamp | fields)


def rep_order(amount, revision=None, day=None, **fields):
    rep = {"kind": "rep_order", "contract_num": "26773404"}
    return contract(amount, revision, day) | rep | fields


def invoice(amount, number="507337-1", **fields):
    return paper("invoice", amount, invoice_num=number, **fields)


def credit(amount, number="507337-1", **fields):
    undated = {"flight_from": None, "flight_to": None}
    return paper("credit_memo", amount, invoice_num=number, **undated | fields)


def tables_of(papers):
    """Documents, line items and listing."""
    rows = [{"file_id": f"f{n}", "sha256": f"hash{n}"} | row for n, row in enumerate(papers)]
    lines = [
        {"file_id": row["file_id"], "first_page": row["first_page"]}
        | {"date_from": start, "date_to": end, "amount": Decimal(str(amount))}
        | dict(*more)
        for row in rows
        for start, end, amount, *more in row.get("lines", [])
    ]
    files = list({row["file_id"]: row for row in rows}.values())
    return (
        DOCUMENTS.from_rows(rows),
        LINE_ITEMS.from_rows(lines),
        pa.Table.from_pylist(files, LISTED),
    )


def ledger_of(*papers, **options):
    """Each spelling is a sponsor of its own."""
    names = {row["advertiser"] for row in papers} - {None}
    sponsors = [dict.fromkeys(["advertiser", "sponsor_id", "sponsor"], name) for name in names]
    return build_ledger(*tables_of(papers), SPELLINGS.from_rows(sponsors), **options)


def spots_of(*papers):
    return ledger_of(*papers).spots(tables_of(papers)[1])


def rows(table, *names):
    return [tuple(row.values()) for row in table.select(names).to_pylist()]


def filed_by(call_sign, facility_id, service=None):
    return {"call_sign": call_sign, "facility_id": facility_id, "service": service}


def totals(ledger):
    """Each buy's ordered and invoiced dollars."""
    buys = [(row["ordered_amount"], row["invoiced_amount"]) for row in ledger.buys.to_pylist()]
    return sorted(buys, key=lambda amounts: [amount or 0 for amount in amounts])


def weeks(ledger, column):
    found = {}
    for row in ledger.spending.to_pylist():
        found[row["week"]] = found.get(row["week"], 0) + (row[column] or 0)
    return {week: amount for week, amount in found.items() if amount}
