"""What else turns up in a political file: credits, disclosures, notices and strays."""

from dataclasses import replace
from decimal import Decimal
from random import Random

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import Entry, draw_beside, draw_entries, draw_stack
from deepform_dagster.samples.content import Document
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.header import draw_header
from deepform_dagster.samples.letterhead import (
    draw_letterhead,
    draw_signatures,
    stamp_margins,
    stamp_page_numbers,
)
from deepform_dagster.samples.schedule import draw_schedule
from deepform_dagster.samples.sheet import Sheet
from deepform_dagster.samples.words import (
    address,
    any_of,
    compose,
    digits,
    person,
    phone,
    word_lists,
)


def draw_credit_memo(sheet: Sheet, document: Document) -> None:
    style, gross, net = sheet.style, document.gross, document.net
    sums = [Entry(style.caption("credit"), style.money(gross), {"gross_amount": gross})]
    if style.usually("net", 0.5):
        sums.append(Entry(style.caption("commission"), style.money(net - gross)))
        sums.append(Entry(style.caption("net"), style.money(net), {"net_amount": net}))
    draw_header(sheet, document)
    reasons = [
        "Lowest unit rate rebate",
        "Spot did not air",
        "Rate adjustment",
        "Refund of prepayment",
    ]
    cells = {"reason": document.random("credit").choice(reasons), "amount": style.money(gross)}
    draw_grid(sheet, {"reason": "Reason for Credit", "amount": "Amount"}, [GridRow(cells)])
    draw_stack(sheet, sums)
    stamp_margins(sheet, document)


def draw_makegood(sheet: Sheet, document: Document) -> None:
    """It swaps spots and buys none, so it has no gross and no line items."""
    draw_header(sheet, document)
    missed = document.lines[:2]
    offered = tuple(replace(line, program="Evening Rotator", hour=19) for line in missed)
    for heading, lines in (("Spots missed", missed), ("Offered in their place", offered)):
        sheet.paragraph(sheet.style.cased(heading), bold=True)
        draw_schedule(sheet, replace(document, lines=lines))
    sheet.line_items.clear()
    draw_signatures(sheet, ["Offer accepted by", "Date"])
    stamp_margins(sheet, document)


def draw_payment(sheet: Sheet, document: Document) -> None:
    style, rng = sheet.style, document.random("payment")
    draw_header(sheet, document)
    headings = {"day": "Received", "method": "Method", "check": "Reference", "amount": "Paid"}
    method = rng.choice(["Check", "Wire", "Credit Card", "ACH"])
    cells = [style.day(document.issued), method, digits(rng, 4, 6), style.money(document.net)]
    draw_grid(sheet, headings, [GridRow(dict(zip(headings, cells, strict=True)))])
    stamp_margins(sheet, document)


def draw_letter(sheet: Sheet, document: Document) -> None:
    style, rng = sheet.style, document.random("letter")
    draw_letterhead(sheet, document, "")
    day = Entry("Date", style.day(document.issued), {"revision_date": document.issued})
    subject = Entry(
        style.pick("subject", ["Re", "Subject"]),
        document.advertiser,
        {"advertiser": document.advertiser},
        wraps=True,
    )
    reader, writer = person(rng), person(rng)
    draw_beside(
        sheet,
        [day, Entry("To", reader), Entry("From", writer), subject],
        sheet.left,
        sheet.right,
        1,
    )
    sheet.paragraph(f"Dear {reader},")
    for _ in range(rng.randint(1, 3)):
        sheet.paragraph(" ".join(rng.sample(word_lists("sentences")["letter"], 3)))
    for line in ("Sincerely,", writer, phone(rng)):
        sheet.paragraph(line)


def draw_disclosure(sheet: Sheet, document: Document) -> None:
    style, rng, sentences = sheet.style, document.random("disclosure"), word_lists("sentences")
    statements = sorted(sentences["disclosure"], key=style.place)
    draw_letterhead(sheet, document, style.wording("title", "disclosure"))
    sheet.paragraph(" ".join(statements[:2]))
    parties = [entries.advertiser_entry(document, style, "sponsor")]
    parties.append(Entry("Address", ", ".join(address(rng, any_of(rng, "city"))), wraps=True))
    if style.usually("agency on form", 0.6):
        parties.append(entries.agency_entry(document, style))
    parties += [Entry(caption, person(rng)) for caption in ("Requested by", "Treasurer")]
    parties.append(Entry("Office or issue", any_of(rng, rng.choice(["office", "cause"]))))
    parties.append(Entry("Date of request", style.day(document.entered)))
    draw_entries(sheet, parties, sheet.left, sheet.right)
    for question in sorted(sentences["question"], key=style.place)[:5]:
        sheet.paragraph(f"{question}   {rng.choice(['[X] Yes  [ ] No', '[ ] Yes  [X] No'])}")
    for part in (statements[2:5], statements[5:]):
        if style.sometimes(f"new page before {len(part)} statements", 0.45):
            sheet.new_page()
        sheet.paragraph(" ".join(part))
        draw_signatures(sheet, ["Signature", "Date"])
    _draw_station_part(sheet, document)
    stamp_page_numbers(sheet)


def _draw_station_part(sheet: Sheet, document: Document) -> None:
    style = sheet.style
    part = [entries.station_entry(document, style)]
    if style.sometimes("order on form", 0.4):
        part.append(
            Entry(style.caption("order"), document.order_num, {"contract_num": document.order_num})
        )
    if style.sometimes("flight on form", 0.4):
        part += entries.flight_entries(document, style)
    if style.sometimes("charges on form", 0.4):  # never spending, so not a field
        part.append(Entry(style.caption("gross"), style.money(document.gross)))
    sheet.make_room(sheet.leading * 12)
    sheet.paragraph("For the station to complete", bold=True)
    draw_entries(sheet, part, sheet.left, sheet.right)


def draw_unrelated(sheet: Sheet, document: Document) -> None:
    """No filing at all, though it may have an order number, a period and a total."""
    style, rng = sheet.style, document.random("unrelated")
    paper = style.pick("unrelated", word_lists("sentences")["unrelated"])
    sheet.paragraph(compose(rng, paper["issuer"]), sheet.size * 1.8, bold=True)
    sheet.paragraph(", ".join([*address(rng, any_of(rng, "city")), phone(rng)]))
    sheet.paragraph(style.cased(paper["title"]), sheet.size * 1.4, bold=True)
    filled = [
        Entry(caption, _stray_value(sheet, document, caption, rng)) for caption in paper["captions"]
    ]
    draw_entries(sheet, filled, sheet.left, sheet.right)
    most_cents = rng.choice([2_000, 30_000, 900_000])
    prices = {item: Decimal(rng.randint(200, most_cents)) / 100 for item in paper["items"]}
    rows = [GridRow({"item": item, "amount": style.money(price)}) for item, price in prices.items()]
    draw_grid(sheet, {"item": "Description", "amount": style.wording("heading", "amount")}, rows)
    draw_stack(sheet, [Entry(paper["total"], style.money(sum(prices.values(), Decimal(0))))])
    stamp_page_numbers(sheet)


def _stray_value(sheet: Sheet, document: Document, caption: str, rng: Random) -> str:
    if "Period" in caption:
        return sheet.style.period(document.flight_from, document.flight_to)
    if "Date" in caption:
        return sheet.style.day(document.issued)
    return person(rng) if "Name" in caption else digits(rng, 4, 8)
