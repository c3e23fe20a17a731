"""What surrounds a document's values: letterhead, title, margins and signature lines."""

from collections.abc import Sequence
from datetime import timedelta

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import CaptionedValue, draw_running
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.printer import Align, Printer
from deepform_dagster.samples.words import address, any_of, digits, organization, phone


def draw_letterhead(sheet: Printer, document: SampleDocument, title: str) -> None:
    places: list[tuple[Align, Align]] = [
        ("left", "right"),
        ("left", "center"),
        ("right", "left"),
        ("center", "center"),
    ]
    name_align, title_align = sheet.style.pick("letterhead place", places)
    top = sheet.y
    if letterhead_kind(sheet) != "none" or document.form == "rep_order":
        _draw_issuer(sheet, document, name_align)
    size = sheet.size * sheet.style.pick("title size", [1.7, 1.1, 1.4])
    is_under = name_align == title_align or sheet.measure(title, size) > sheet.width / 4
    title_top = sheet.y if is_under else top
    for line in sheet.wrap(title, sheet.width, size):
        sheet.text(
            sheet.anchor(title_align), title_top, line, size=size, bold=True, align=title_align
        )
        title_top += size * 1.3
    sheet.y = max(sheet.y, title_top) + sheet.leading * 0.5
    if sheet.style.usually("rule under letterhead", 0.4):
        sheet.frame(sheet.left, sheet.y, sheet.width)
    sheet.y += sheet.leading * 0.7


def _draw_issuer(sheet: Printer, document: SampleDocument, align: Align) -> None:
    style, rng = sheet.style, document.random("letterhead")
    city = entries.market(document)
    if is_from_agency(document, sheet):
        name = sheet.values["agency"] = document.agency or ""
    elif document.form == "rep_order":
        name, city = organization(rng, "rep_firm"), "New York NY"
    elif document.station is None:
        name = organization(rng, "cable_system")
    elif letterhead_kind(sheet) == "owner":
        name = organization(document.random("owner"), "owner")
    else:
        patterns = ["{0}-TV", "{0}", "{0}", "{0} {2}", "{0}-TV {1}", "{0} {3} {2}", "{3} {2} {0}"]
        channel, network = rng.randint(2, 62), any_of(rng, "network")
        name = style.pick("letterhead name", patterns).format(
            entries.call_sign(document), city[:-3], channel, network
        )
        sheet.values["station"] = sheet.values["station"] or entries.call_sign(document)
    size = min(
        sheet.size * style.pick("name size", [1.7, 1, 1.3, 2.2]),
        sheet.width / 3 / sheet.measure(name, 1),
    )
    sheet.text(sheet.anchor(align), sheet.y, name, size=size, bold=True, align=align)
    sheet.y += size * 1.35
    if style.usually("letterhead address", 0.8):
        for line in [*address(rng, city), style.pick("phone", ["", "Main: ", "Tel "]) + phone(rng)]:
            sheet.text(sheet.anchor(align), sheet.y, line, align=align)
            sheet.y += sheet.size * 1.2


def stamp_margins(sheet: Printer, document: SampleDocument) -> None:
    """Stamps the print date and page numbers, once all of the pages exist."""
    place = print_date_place(document, sheet)
    if place in ("top", "bottom"):
        is_only_date = sheet.values["revision_date"] is None
        entry = entries.print_date_entry(document, sheet.style, is_only_date=is_only_date)
        sheet.stamp(
            f"{entry.caption}{sheet.style.colon} {entry.text}",
            "left",
            y=sheet.margin_line(is_at_top=place == "top"),
        )
        sheet.values.update(entry.values)
    stamp_page_numbers(sheet)


def stamp_page_numbers(sheet: Printer) -> None:
    style = sheet.style
    patterns = [
        *["Page {page} of {pages}"] * 5,
        "Page {page}",
        "Page: {page}",
        "{page} of {pages}",
        "Page {page}/{pages}",
        "",
        "",
    ]
    if pattern := style.pick("page numbers", patterns):
        pattern = pattern.replace("Page", style.cased("Page"))
        sheet.stamp(
            pattern,
            "right",
            y=sheet.margin_line(is_at_top=style.usually("page number at top", 0.6)),
        )


def stamp_fax_line(sheet: Printer, document: SampleDocument) -> None:
    """Stamps a fax's line, whose date, number and page count are not the document's."""
    rng = document.random("fax")
    sent = f"{document.issued + timedelta(rng.randint(0, 5)):%m/%d/%Y} {rng.randint(10, 17)}:05"
    sheet.stamp(
        f"{sent}     FAX {phone(rng)}     #{digits(rng, 4, 4)} P.{{page:03}}", "center", y=14
    )


def draw_signatures(sheet: Printer, captions: Sequence[str]) -> None:
    sheet.make_room(sheet.leading * 5)
    sheet.y += sheet.leading
    draw_running(
        sheet, [CaptionedValue(caption, "_" * 18) for caption in captions], sheet.left, sheet.right
    )


def letterhead_kind(sheet: Printer) -> str:
    return sheet.style.pick("letterhead", [*["station"] * 9, "owner", "owner", *["none"] * 3])


def is_from_agency(document: SampleDocument, sheet: Printer) -> bool:
    """Tells whether it is an agency's own order, which names the agency only in its letterhead."""
    is_order = document.form == "rep_order" and bool(document.agency)
    return is_order and sheet.style.sometimes("from the agency", 0.35)


def print_date_place(document: SampleDocument, sheet: Printer) -> str:
    if document.invoice_num and not sheet.style.sometimes("invoice print date", 0.25):
        return "nowhere"
    return sheet.style.pick(
        "print date", ["nowhere", "top", "top", "top", "bottom", "bottom", "header"]
    )
