"""What else turns up in a political file: credits, notices and strays."""

from dataclasses import replace
from decimal import Decimal
from random import Random

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import CaptionedValue, draw_beside, draw_entries, draw_stack
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.header import draw_header
from deepform_dagster.samples.letterhead import (
    draw_letterhead,
    draw_signatures,
    stamp_margins,
    stamp_page_numbers,
)
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.schedule import draw_schedule
from deepform_dagster.samples.words import (
    address,
    any_of,
    compose,
    digits,
    person,
    phone,
    word_lists,
)


def draw_credit_memo(sheet: Printer, document: SampleDocument) -> None:
    style, gross, net = sheet.style, document.gross, document.net
    sums = [CaptionedValue(style.caption("credit"), style.money(gross), {"gross_amount": gross})]
    if style.usually("net", 0.5):
        sums.append(CaptionedValue(style.caption("commission"), style.money(net - gross)))
        sums.append(CaptionedValue(style.caption("net"), style.money(net), {"net_amount": net}))
    draw_header(sheet, document)
    reasons = [
        "Lowest unit rate rebate",
        "Spot did not air",
        "Rate adjustment",
        "Refund of prepayment",
    ]
    cells = {
        "air_date": style.day(document.flight_to, is_in_table=True),
        "program": "Evening News",
        "remarks": document.random("credit").choice(reasons),
        "amount": style.money(gross),
    }
    names = list(cells)[style.pick("credit columns", [2, 0, 0]) :]
    draw_grid(sheet, {name: style.wording("heading", name) for name in names}, [GridRow(cells)])
    draw_stack(sheet, sums)
    stamp_margins(sheet, document)


def draw_makegood(sheet: Printer, document: SampleDocument) -> None:
    """Draws a makegood offer, which swaps spots and buys none, and so has no gross or lines."""
    has_flight = sheet.style.sometimes("flight on offer", 0.6)
    flight = entries.flight_entries(document, sheet.style) if has_flight else []
    draw_header(sheet, document, {"flight": flight})
    missed = document.lines[:2]
    offered = tuple(replace(line, program="Evening Rotator", hour=19) for line in missed)
    for heading, lines in (("Spots missed", missed), ("Offered in their place", offered)):
        sheet.paragraph(sheet.style.cased(heading), bold=True)
        draw_schedule(sheet, replace(document, lines=lines))
    sheet.line_items.clear()
    draw_signatures(sheet, ["Offer accepted by", "Date"])
    stamp_margins(sheet, document)


def draw_payment(sheet: Printer, document: SampleDocument) -> None:
    style, rng = sheet.style, document.random("payment")
    draw_header(sheet, document)
    headings = {"day": "Deposit Date", "method": "Method", "check": "Check #", "amount": "Paid"}
    headings["check"] = style.pick("payment for", ["Check #", "Invoice", "Invoice #", "Reference"])
    method = rng.choice(["Check", "Wire", "Credit Card", "ACH"])
    cells = [style.day(document.issued), method, digits(rng, 4, 6), style.money(document.net)]
    draw_grid(sheet, headings, [GridRow(dict(zip(headings, cells, strict=True)))])
    total = CaptionedValue(style.caption("received"), cells[-1], {"gross_amount": document.net})
    draw_stack(sheet, [total])
    stamp_margins(sheet, document)


def draw_letter(sheet: Printer, document: SampleDocument) -> None:
    style, rng = sheet.style, document.random("letter")
    draw_letterhead(sheet, document, "")
    day = CaptionedValue("Date", style.day(document.issued), {"revision_date": document.issued})
    subject = CaptionedValue(
        style.pick("subject", ["Re", "Subject"]),
        document.advertiser,
        {"advertiser": document.advertiser},
        wraps=True,
    )
    reader, writer = person(rng), person(rng)
    draw_beside(
        sheet,
        [day, CaptionedValue("To", reader), CaptionedValue("From", writer), subject],
        sheet.left,
        sheet.right,
        1,
    )
    sheet.paragraph(f"Dear {reader},")
    for _ in range(rng.randint(1, 3)):
        sheet.paragraph(" ".join(rng.sample(word_lists("sentences")["letter"], 3)))
    for line in ("Sincerely,", writer, phone(rng)):
        sheet.paragraph(line)


def draw_unrelated(sheet: Printer, document: SampleDocument) -> None:
    """Draws a paper that is no filing, though it may have an order number, a period and a total."""
    style, rng = sheet.style, document.random("unrelated")
    paper = style.pick("unrelated", word_lists("sentences")["unrelated"])
    sheet.paragraph(compose(rng, paper["issuer"]), sheet.size * 1.8, bold=True)
    sheet.paragraph(", ".join([*address(rng, any_of(rng, "city")), phone(rng)]))
    sheet.paragraph(style.cased(paper["title"]), sheet.size * 1.4, bold=True)
    filled = [
        CaptionedValue(caption, _stray_value(sheet, document, caption, rng))
        for caption in paper["captions"]
    ]
    draw_entries(sheet, filled, sheet.left, sheet.right)
    most_cents = rng.choice([2_000, 30_000, 900_000])
    prices = {item: Decimal(rng.randint(200, most_cents)) / 100 for item in paper["items"]}
    rows = [GridRow({"item": item, "amount": style.money(price)}) for item, price in prices.items()]
    draw_grid(sheet, {"item": "Description", "amount": style.wording("heading", "amount")}, rows)
    draw_stack(
        sheet, [CaptionedValue(paper["total"], style.money(sum(prices.values(), Decimal(0))))]
    )
    stamp_page_numbers(sheet)


def _stray_value(sheet: Printer, document: SampleDocument, caption: str, rng: Random) -> str:
    if "Period" in caption:
        return sheet.style.period(document.flight_from, document.flight_to)
    if "Date" in caption:
        return sheet.style.day(document.issued)
    return person(rng) if "Name" in caption else digits(rng, 4, 8)
