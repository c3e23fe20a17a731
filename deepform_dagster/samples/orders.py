"""Contracts, rep orders and invoices: a header, a schedule and totals."""

from dataclasses import replace
from decimal import Decimal

from deepform_dagster.samples.captioned import CaptionedValue, draw_above, draw_running, draw_stack
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.entries import period_groups
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.header import draw_header
from deepform_dagster.samples.history import broadcast_month, lines_between
from deepform_dagster.samples.letterhead import draw_signatures, stamp_margins
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.schedule import draw_schedule
from deepform_dagster.samples.style import MONTHS, Style
from deepform_dagster.samples.words import word_lists
from deepform_dagster.values import CENT


def draw_order(sheet: Printer, document: SampleDocument) -> None:
    style = sheet.style
    sums = _sums(document, style)
    place = style.pick(
        "sums", ["stack", "stack", "stack", "header", "header", "row", "line", "months"]
    )
    groups = period_groups(document, style)
    if place == "header":
        groups["sums"] = sums
    elif place in ("row", "line") and style.sometimes("flight at the foot", 0.35):
        sums = groups.pop("flight", []) + sums
    draw_header(sheet, document, groups)
    has_months = place == "months" or style.sometimes("months", 0.25)
    are_months_first = style.sometimes("months first", 0.35)
    if has_months and are_months_first:
        _draw_months(sheet, document)
    draw_schedule(sheet, document)
    if has_months and not are_months_first:
        _draw_months(sheet, document)
    if place == "stack":
        draw_stack(sheet, sums)
    elif place in ("row", "line"):
        sheet.make_room(sheet.leading * 7)
        (draw_above if place == "row" else draw_running)(sheet, sums, sheet.left, sheet.right)
    log_share = 0.4 if document.form == "rep_order" else 0.1
    if document.revision and style.sometimes("change log", log_share if document.lines else 0.6):
        _draw_change_log(sheet, document)
    if document.form == "contract" and style.usually("signatures", 0.5):
        draw_signatures(sheet, ["Accepted for Advertiser", "Accepted for Station"])
    _draw_small_print(sheet, document)


def _sums(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    gross, net = document.gross, document.net
    sums = [CaptionedValue(style.caption("gross"), style.money(gross), {"gross_amount": gross})]
    if style.usually("total spots", 0.65):
        sums.insert(0, CaptionedValue(style.caption("spots"), str(document.spots)))
    if not _has_net(document, style):
        return sums
    if style.usually("commission", 0.75):
        commission = (gross - net) * style.pick("commission sign", [1, -1])
        share = style.pick("commission share", ["", "", f" ({document.commission:.0%})"])
        sums.append(CaptionedValue(style.caption("commission") + share, style.money(commission)))
    sums.append(CaptionedValue(style.caption("net"), style.money(net), {"net_amount": net}))
    after = style.pick("after net", ["nothing"] * 5 + ["tax", "paid"])
    if after != "nothing":
        tax_rate = Decimal(document.random("tax").choice(["0", "0.04", "0.07875"]))
        change = (net * tax_rate).quantize(CENT) if after == "tax" else -net
        sums.append(CaptionedValue(style.caption(after), style.money(change)))
        sums.append(CaptionedValue(style.caption("due"), style.money(net + change)))
    return sums


def _has_net(document: SampleDocument, style: Style) -> bool:
    return style.usually("net", {"rep_order": 0.25, "invoice": 0.95}.get(document.form, 0.75))


def _draw_months(sheet: Printer, document: SampleDocument) -> None:
    """Draws subtotals by broadcast month and their total, down the page or across it."""
    style, parts = sheet.style, {}
    days = {day for line in document.lines for day in line.air_dates}
    for start, end in sorted(set(map(broadcast_month, days))):
        name = f"{MONTHS[end.month - 1]} {end.year}"
        if style.sometimes("months as periods", 0.4):
            name = style.period(start, end, is_in_table=True)
        parts[name] = replace(document, lines=lines_between(document, start, end))
    parts[style.caption("totals_row")] = document
    sheet.values["gross_amount"] = document.gross
    if style.sometimes("months across", 0.25):
        sheet.make_room(sheet.leading * 7)
        cells = [CaptionedValue(name, style.money(part.gross)) for name, part in parts.items()]
        draw_above(sheet, cells, sheet.left, sheet.left + sheet.width * 0.7)
        return
    columns = {"month": "month", "spots": "spots", "amount": "gross"}
    if _has_net(document, style):
        columns["net"] = "net"
        sheet.values["net_amount"] = document.net
    rows = [
        GridRow(
            {
                "month": name,
                "spots": str(part.spots),
                "amount": style.money(part.gross),
                "net": style.money(part.net),
            },
            is_bold=part is document,
        )
        for name, part in parts.items()
    ]
    headings = {name: style.caption(caption) for name, caption in columns.items()}
    draw_grid(sheet, headings, rows, share=0.5)


def _draw_change_log(sheet: Printer, document: SampleDocument) -> None:
    """Draws the first version's total beside today's. It may be the larger."""
    style = sheet.style
    first = replace(document, lines=document.struck_lines or document.lines[:2] * 2).gross
    versions = [
        ("Revision", document.issued, document.gross - first, document.gross),
        ("New", document.entered, first, first),
    ]
    headings = {"what": "Change", "day": "Date", "charge": "$ Chg", "amount": "Contract $"}
    rows = [
        GridRow(dict(zip(headings, [what, style.day(day), *map(style.money, sums)], strict=True)))
        for what, day, *sums in versions
    ]
    draw_grid(sheet, headings, rows, share=0.6)
    if style.sometimes("change in words", 0.6):
        before, after = style.money(first), style.money(document.gross)
        sheet.paragraph(f"Changes: {style.caption('gross')} from {before} to {after}, 2 lines.")


def _draw_small_print(sheet: Printer, document: SampleDocument) -> None:
    style, terms = sheet.style, word_lists("sentences")["terms"]
    terms = sorted(terms, key=style.place)
    if style.usually("small print", 0.6):
        sheet.paragraph(" ".join(terms[:3]), sheet.size * 0.8)
    are_terms_numbered = style.sometimes("terms are numbered pages", 0.5)
    if not are_terms_numbered:
        stamp_margins(sheet, document)
    if style.sometimes("terms page", 0.2):
        sheet.continuation = None
        sheet.new_page()
        sheet.paragraph(style.wording("title", "terms"), sheet.size * 1.2, bold=True)
        for number in range(len(terms)):
            sheet.paragraph(
                f"{number + 1}. {' '.join((terms * 2)[number : number + 3])}", sheet.size * 0.85
            )
    if are_terms_numbered:
        stamp_margins(sheet, document)
