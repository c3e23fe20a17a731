"""Disclosure forms: mostly prose and questions, with the sponsor's name somewhere among them."""

from dataclasses import replace
from random import Random

from deepform_dagster.samples import entries
from deepform_dagster.samples.captioned import CaptionedValue, draw_entries, draw_running
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.grid import GridRow, draw_grid
from deepform_dagster.samples.letterhead import draw_letterhead, draw_signatures, stamp_page_numbers
from deepform_dagster.samples.printer import Printer
from deepform_dagster.samples.words import address, any_of, person, phone, word_lists


def draw_disclosure(sheet: Printer, document: SampleDocument) -> None:
    style, rng, sentences = sheet.style, document.random("disclosure"), word_lists("sentences")
    statements = sorted(sentences["disclosure"], key=style.place)
    draw_letterhead(sheet, document, style.wording("title", "disclosure"))
    sheet.paragraph(style.cased(" ".join(statements[:2])))
    answers = _answers(sheet, document, rng)
    if style.sometimes("filled in by hand", 0.25):  # which OCR does not read
        answers = [CaptionedValue(answer.caption, "") for answer in answers]
    if style.usually("short captions", 0.3):
        answers = [replace(answer, wraps=True) for answer in answers]
        draw_entries(sheet, answers, sheet.left, sheet.right)
    else:
        _draw_questions(sheet, answers, rng)
    if style.sometimes("schedule on form", 0.5):
        names = ("length", "time", "days", "type", "per_week", "weeks")
        row = GridRow({"time": rng.choice(["See Attached", "As Ordered", "VARIES", ""])})
        draw_grid(sheet, {name: style.wording("heading", name) for name in names}, [row])
    for question in sorted(sentences["question"], key=style.place)[:5]:
        sheet.paragraph(f"{question}   {rng.choice(['[X] Yes  [ ] No', '[ ] Yes  [X] No'])}")
    for part in (statements[2:5], statements[5:]):
        if style.sometimes(f"new page before {len(part)} statements", 0.55):
            sheet.new_page()
        sheet.paragraph(" ".join(part))
        sheet.paragraph(style.cased(rng.choice(sentences["signer"])), bold=True)
        draw_signatures(sheet, ["Signature", "Printed Name", "Date"])
    _draw_station_part(sheet, document)
    stamp_page_numbers(sheet)


def _answers(sheet: Printer, document: SampleDocument, rng: Random) -> list[CaptionedValue]:
    """Fills in a form. Of a candidate and their committee, the committee is the sponsor."""
    style = sheet.style

    def asked(name: str, text: str) -> CaptionedValue:
        return CaptionedValue(style.wording("form", name), text)

    name = document.advertiser
    sponsor = CaptionedValue(style.wording("form", "sponsor"), name, {"advertiser": name})
    groups = {"sponsor": [sponsor], "buyer": [asked("buyer", person(rng))]}
    if style.usually("for a candidate", 0.5):
        if style.usually("candidate and committee", 0.6):
            committee = replace(sponsor, caption=style.wording("form", "committee"))
            groups["sponsor"] = [asked("candidate", person(rng)), committee]
        elif style.usually("candidate alone", 0.5):
            groups["sponsor"] = [replace(sponsor, caption=style.wording("form", "candidate"))]
        groups["race"] = [
            asked("party", rng.choice(["Democratic", "Republican", "Nonpartisan"])),
            asked("office", any_of(rng, "office")),
            asked("election", rng.choice(["Primary", "General", style.day(document.flight_to)])),
        ]
    else:
        groups["issue"] = [asked("issue", f"{any_of(rng, 'quality')} {any_of(rng, 'cause')}")]
    if style.usually("agency on form", 0.6):
        groups["agency"] = [entries.agency_entry(document, style)]
    for name in ("sponsor", "agency"):
        if name in groups and style.usually("addresses on form", 0.6):
            place = ", ".join(address(rng, any_of(rng, "city")))
            groups[name] += [CaptionedValue("Address", place), CaptionedValue("Phone", phone(rng))]
    groups["officer"] = [asked("officer", person(rng))]
    day = asked("date", style.day(document.entered))
    groups["date"] = [replace(day, values={"revision_date": document.entered})]
    return [entry for name in sorted(groups, key=style.place) for entry in groups[name]]


def _draw_questions(sheet: Printer, answers: list[CaptionedValue], rng: Random) -> None:
    """Draws each question on its own line, with its answer after it or under it."""
    style = sheet.style
    manner = style.pick("answers", ["after", "after", "under"])
    for answer in answers:
        sheet.make_room(sheet.leading * 5)
        caption = answer.caption
        if "advertiser" in answer.values and style.sometimes("instructions", 0.4):
            instructions = style.pick("instruction", word_lists("sentences")["instruction"])
            sheet.paragraph(f"{caption} ({instructions}):", bold=True)
            draw_running(sheet, [replace(answer, caption="Name")], sheet.left, sheet.right)
            continue
        caption += style.colon
        sheet.text(sheet.left, sheet.y, caption)
        gap = sheet.size * rng.choice([0.4, 1, 3, 7])
        x = sheet.left + sheet.measure(caption, bold=False) + gap
        y = sheet.y - sheet.size * rng.choice([0, 0, 0.2, 0.5, 0.8])  # typed above the line
        if manner == "under" or x + sheet.measure(answer.text) > sheet.right:
            sheet.y += sheet.leading * style.pick("answer drop", [1, 1.3, 1.8])
            x, y = sheet.left + style.pick("answer indent", [0, 0, 12]), sheet.y
        sheet.text(x, y, answer.text)
        sheet.values.update(answer.values)
        sheet.y += sheet.leading * style.pick("question spacing", [1.6, 2, 2.5])


def _draw_station_part(sheet: Printer, document: SampleDocument) -> None:
    style = sheet.style
    part = [entries.station_entry(document, style)]
    if style.sometimes("order on form", 0.4):
        part.append(
            CaptionedValue(
                style.caption("order"), document.order_num, {"contract_num": document.order_num}
            )
        )
    if style.sometimes("flight on form", 0.4):
        part += entries.flight_entries(document, style)
    if style.sometimes("charges on form", 0.4):  # never spending, so not a field
        part.append(CaptionedValue(style.caption("gross"), style.money(document.gross)))
    sheet.make_room(sheet.leading * 12)
    sheet.paragraph("For the station to complete", bold=True)
    draw_entries(sheet, part, sheet.left, sheet.right)
