"""The top of a document: letterhead, title, address blocks and captioned values."""

from collections.abc import Sequence

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import Entry, draw_entries, draw_running
from deepform_dagster.samples.content import Document
from deepform_dagster.samples.sheet import Align, Sheet
from deepform_dagster.samples.words import address, any_of, organisation, person, phone

Block = list[Entry]  # the first entry's caption heads it; each entry is a line

_ADDRESS_SHARE = 0.36  # of the page's width, where address blocks stand beside the values


def draw_header(sheet: Sheet, document: Document, sums: Sequence[Entry] = ()) -> None:
    style = sheet.style
    groups = _groups(document, sheet)
    if sums:
        groups["sums"] = list(sums)
    blocks = _address_blocks(document, sheet, groups)
    # Fields lean towards the top, as they do on real forms.
    leading = ("number", "advertiser", "flight")
    order = sorted(
        groups, key=lambda name: style.place(f"at {name}") * (0.4 if name in leading else 1)
    )
    values = [entry for name in order for entry in groups[name]]

    def draw_top() -> None:
        draw_letterhead(sheet, document, style.wording("title", document.form))
        _draw_values_and_blocks(sheet, values, blocks)

    def draw_reminder() -> None:
        names = [
            "number",
            *(
                name
                for name in ("advertiser", "flight", "station")
                if style.usually(f"repeat {name}", 0.6)
            ),
        ]
        repeated = [entry for name in names for entry in groups.get(name, [])]
        draw_entries(sheet, repeated, sheet.left, sheet.right)

    draw_top()
    can_repeat = sheet.y < sheet.bottom / 2
    manner = style.pick("continuation", ["reminder", "reminder", "whole", "nothing"])
    if manner != "nothing":
        sheet.continuation = draw_top if manner == "whole" and can_repeat else draw_reminder


def _groups(document: Document, sheet: Sheet) -> dict[str, list[Entry]]:
    """The entries of one group stay next to each other."""
    style = sheet.style
    groups = {
        "number": entries.number_entries(document, style),
        "linked": entries.linked_entries(document, style),
        "advertiser": [entries.advertiser_entry(document, style)],
        "dates": entries.date_entries(document, style),
    }
    has_own_letterhead = document.form != "rep_order" and _letterhead_kind(sheet) == "station"
    if style.usually("station caption", 0.55 if has_own_letterhead else 0.96):
        groups["station"] = [entries.station_entry(document, style)]
    if document.form in ("contract", "rep_order", "invoice"):
        groups |= entries.period_groups(document, style)
    if _print_date_place(document, sheet) == "header":
        is_only_date = not groups["dates"]
        groups["printed"] = [entries.print_date_entry(document, style, is_only_date=is_only_date)]
    return groups | entries.aside_entries(document, style)


def _address_blocks(
    document: Document, sheet: Sheet, groups: dict[str, list[Entry]]
) -> list[Block]:
    """Decides whether the parties are named in blocks or among `groups`, which it changes."""
    style, rng = sheet.style, document.random("addresses")
    agency = entries.agency_entry(document, style)
    lines = [Entry("", line) for line in address(rng, any_of(rng, "city"))]
    if style.sometimes("attention", 0.4):
        lines.insert(0, Entry("", rng.choice(["Attn: Accounts Payable", f"Attn: {person(rng)}"])))
    payer = Entry(style.caption("bill_to"), document.agency or document.advertiser, agency.values)
    manner = style.pick(
        "parties", ["captions", "captions", "both", "payer", "payer", "care of", "blocks"]
    )
    blocks = []
    if manner in ("captions", "both"):
        groups["agency"] = [agency]
    if manner == "care of" and document.agency:
        care_of = Entry("", f"c/o {document.agency}", agency.values)
        blocks.append([Entry(payer.caption, document.advertiser), care_of, *lines])
    elif manner == "blocks":
        own_lines = [Entry("", line) for line in address(rng, any_of(rng, "city"))]
        blocks.append([*groups.pop("advertiser"), *own_lines])
        blocks.append([agency, *(lines if document.agency else [])])
    elif manner != "captions":
        blocks.append([payer, *lines])
    if document.form == "invoice" and style.sometimes("remit to", 0.5):
        owner = Entry(style.caption("remit_to"), organisation(document.random("owner"), "owner"))
        blocks.append([owner, *(Entry("", line) for line in address(rng, any_of(rng, "city")))])
    return blocks


def _draw_values_and_blocks(sheet: Sheet, values: list[Entry], blocks: list[Block]) -> None:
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


def _draw_block(sheet: Sheet, block: Block, left: float, width: float) -> None:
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


def draw_letterhead(sheet: Sheet, document: Document, title: str) -> None:
    places: list[tuple[Align, Align]] = [
        ("left", "right"),
        ("left", "center"),
        ("right", "left"),
        ("center", "center"),
    ]
    name_align, title_align = sheet.style.pick("letterhead place", places)
    top = sheet.y
    if _letterhead_kind(sheet) != "none":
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


def _draw_issuer(sheet: Sheet, document: Document, align: Align) -> None:
    style, rng = sheet.style, document.random("letterhead")
    city = entries.market(document)
    if document.form == "rep_order":
        name, city = organisation(rng, "rep_firm"), "New York NY"
    elif document.station is None:
        name = organisation(rng, "cable_system")
    elif _letterhead_kind(sheet) == "owner":
        name = organisation(document.random("owner"), "owner")
    else:
        patterns = ["{0}-TV", "{0}", "{0}", "{0} {2}", "{0}-TV {1}", "{0} {3} {2}", "{3} {2} {0}"]
        channel, network = rng.randint(2, 62), any_of(rng, "network")
        name = style.pick("letterhead name", patterns).format(
            document.station, city[:-3], channel, network
        )
        sheet.values["station"] = document.station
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


def stamp_margins(sheet: Sheet, document: Document) -> None:
    """The print date and page numbers, once all of the pages exist."""
    place = _print_date_place(document, sheet)
    if place in ("top", "bottom"):
        is_only_date = sheet.values["revision_date"] is None
        entry = entries.print_date_entry(document, sheet.style, is_only_date=is_only_date)
        sheet.stamp(
            f"{entry.caption}{sheet.style.colon} {entry.text}", "left", is_at_top=place == "top"
        )
        sheet.values.update(entry.values)
    stamp_page_numbers(sheet)


def stamp_page_numbers(sheet: Sheet) -> None:
    style = sheet.style
    patterns = [
        *["Page {page} of {pages}"] * 5,
        "Page {page}",
        "Page: {page}",
        "{page} of {pages}",
        "Page {page}/{pages}",
        "",
    ]
    if pattern := style.pick("page numbers", patterns):
        pattern = pattern.replace("Page", style.cased("Page"))
        sheet.stamp(pattern, "right", is_at_top=style.usually("page number at top", 0.6))


def draw_signatures(sheet: Sheet, captions: Sequence[str]) -> None:
    sheet.make_room(sheet.leading * 5)
    sheet.y += sheet.leading
    draw_running(sheet, [Entry(caption, "_" * 18) for caption in captions], sheet.left, sheet.right)


def _letterhead_kind(sheet: Sheet) -> str:
    return sheet.style.pick("letterhead", [*["station"] * 5, "owner", "none"])


def _print_date_place(document: Document, sheet: Sheet) -> str:
    if document.invoice_num and not sheet.style.sometimes("invoice print date", 0.25):
        return "nowhere"
    return sheet.style.pick(
        "print date", ["nowhere", "top", "top", "top", "bottom", "bottom", "header"]
    )
