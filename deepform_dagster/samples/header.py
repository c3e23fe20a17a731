"""The top of a document: letterhead, title, address blocks and captioned values."""

from collections.abc import Mapping

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import CaptionedValue, draw_entries
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.letterhead import (
    draw_letterhead,
    is_from_agency,
    letterhead_kind,
    print_date_place,
)
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.words import address, any_of, organization, person

Block = list[CaptionedValue]  # the first entry's caption heads it; each entry is a line

_REPEATED = ("advertiser", "flight", "station")  # on later pages, beside the numbers
_ADDRESS_SHARE = 0.36  # of the page's width, where address blocks stand beside the values


def draw_header(
    sheet: Printer, document: SampleDocument, more: Mapping[str, list[CaptionedValue]] | None = None
) -> None:
    """`more` has further groups of entries, by name, such as the flight and the sums."""
    style = sheet.style
    groups = _groups(document, sheet) | {**(more or {})} | entries.aside_entries(document, style)
    numbers = groups["number"]
    form = "agency_order" if is_from_agency(document, sheet) else document.form
    title = style.wording("title", form)
    if title and style.sometimes("number in title", 0.12):
        number, *groups["number"] = numbers
        title = f"{number.caption} {number.text}"
        sheet.values.update(number.values)
    blocks = _address_blocks(document, sheet, groups)
    # Fields lean towards the top, as they do on real forms.
    leading = ("number", "advertiser", "flight")
    order = sorted(
        groups, key=lambda name: style.place(f"at {name}") * (0.4 if name in leading else 1)
    )
    values = [entry for name in order for entry in groups[name]]

    def draw_top() -> None:
        draw_letterhead(sheet, document, title)
        _draw_values_and_blocks(sheet, values, blocks)

    def draw_reminder() -> None:
        names = [name for name in _REPEATED if style.usually(f"repeat {name}", 0.6)]
        repeated = [entry for name in names for entry in groups.get(name, [])]
        draw_entries(sheet, numbers + repeated, sheet.left, sheet.right)

    draw_top()
    can_repeat = sheet.y < sheet.bottom / 2
    manner = style.pick("continuation", ["reminder", "reminder", "whole", "whole", "nothing"])
    if manner != "nothing":
        sheet.continuation = draw_top if manner == "whole" and can_repeat else draw_reminder


def _groups(document: SampleDocument, sheet: Printer) -> dict[str, list[CaptionedValue]]:
    """Gives a header's entries, in groups that stay together on the page."""
    style = sheet.style
    groups = {
        "number": entries.number_entries(document, style),
        "linked": entries.linked_entries(document, style),
        "advertiser": [entries.advertiser_entry(document, style)],
        "dates": entries.date_entries(document, style),
    }
    has_own_letterhead = document.form != "rep_order" and letterhead_kind(sheet) == "station"
    if style.usually("station caption", 0.55 if has_own_letterhead else 0.96):
        groups["station"] = [entries.station_entry(document, style)]
    if print_date_place(document, sheet) == "header":
        is_only_date = not groups["dates"]
        groups["printed"] = [entries.print_date_entry(document, style, is_only_date=is_only_date)]
    return groups


def _address_blocks(
    document: SampleDocument, sheet: Printer, groups: dict[str, list[CaptionedValue]]
) -> list[Block]:
    """Decides whether the parties are named in blocks or among `groups`, which it changes."""
    style, rng = sheet.style, document.random("addresses")
    agency = entries.agency_entry(document, style)
    lines = [CaptionedValue("", line) for line in address(rng, any_of(rng, "city"))]
    if style.sometimes("building", 0.1):
        lines.insert(
            0, CaptionedValue("", f"{any_of(rng, 'emblem')} {rng.choice(['Plaza', 'Tower'])}")
        )
    if style.sometimes("attention", 0.4):
        lines.insert(
            0, CaptionedValue("", rng.choice(["Attn: Accounts Payable", f"Attn: {person(rng)}"]))
        )
    payer = CaptionedValue(
        style.caption("bill_to"), document.agency or document.advertiser, agency.values
    )
    manner = style.pick(
        "parties", ["captions", "captions", "both", "payer", "payer", "care of", "blocks"]
    )
    if is_from_agency(document, sheet):
        return []
    blocks = []
    if manner in ("captions", "both"):
        groups["agency"] = [agency]
    if manner == "care of" and document.agency:
        care_of = CaptionedValue("", f"c/o {document.agency}", agency.values)
        blocks.append([CaptionedValue(payer.caption, document.advertiser), care_of, *lines])
    elif manner == "blocks":
        own_lines = [CaptionedValue("", line) for line in address(rng, any_of(rng, "city"))]
        blocks.append([*groups.pop("advertiser"), *own_lines])
        blocks.append([agency, *(lines if document.agency else [])])
    elif manner != "captions":
        blocks.append([payer, *lines])
    if document.form == "invoice" and style.sometimes("remit to", 0.5):
        owner = CaptionedValue(
            style.caption("remit_to"), organization(document.random("owner"), "owner")
        )
        blocks.append(
            [owner, *(CaptionedValue("", line) for line in address(rng, any_of(rng, "city")))]
        )
    return blocks


def _draw_values_and_blocks(
    sheet: Printer, values: list[CaptionedValue], blocks: list[Block]
) -> None:
    place = sheet.style.pick("blocks", ["above", "left", "left", "right", "below"])
    top = sheet.y
    if blocks and place in ("left", "right"):
        width = sheet.width * _ADDRESS_SHARE
        for block in blocks:
            _draw_block(
                sheet,
                block,
                sheet.left if place == "left" else sheet.right - width + 12,
                width - 16,
            )
        bottom, sheet.y = sheet.y, top
        left = sheet.left + (width if place == "left" else 0)
        draw_entries(sheet, values, left, left + sheet.width - width)
        sheet.y = max(sheet.y, bottom)
        return
    if place != "above":
        draw_entries(sheet, values, sheet.left, sheet.right)
    top = bottom = sheet.y
    width = sheet.width / max(len(blocks), 2)
    for number, block in enumerate(blocks):
        sheet.y = top
        _draw_block(sheet, block, sheet.left + number * width, width - 16)
        bottom = max(bottom, sheet.y)
    sheet.y = bottom
    if place == "above":
        draw_entries(sheet, values, sheet.left, sheet.right)


def _draw_block(sheet: Printer, block: Block, left: float, width: float) -> None:
    style, top = sheet.style, sheet.y
    if block[0].caption:
        sheet.text(left + 3, sheet.y, block[0].caption + style.colon, bold=True)
        sheet.y += sheet.leading
    indent = 3 + style.pick("block indent", [0, 0, 14])
    for entry in block:
        for line in sheet.wrap(entry.text, width - indent):
            sheet.text(left + indent, sheet.y, line, bold=style.sometimes("bold blocks", 0.3))
            sheet.y += sheet.size * 1.2
        sheet.values.update(entry.values)
    if style.sometimes("boxed blocks", 0.3):
        sheet.frame(left, top - 2, width + 4, sheet.y - top + 7)
    sheet.y += sheet.leading * 1.2
