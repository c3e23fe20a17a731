"""Generated filings: a PDF, with everything that is true of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from random import Random

from deepform_dagster.samples import history, papers
from deepform_dagster.samples.content import SampleDocument, random_buy, random_lines
from deepform_dagster.samples.disclosure import draw_disclosure
from deepform_dagster.samples.letterhead import stamp_fax_line
from deepform_dagster.samples.orders import draw_order
from deepform_dagster.samples.printer import Printer, pdf_of
from deepform_dagster.samples.style import PLAIN, Style
from deepform_dagster.samples.system_forms import System, draw_system_form, systems
from deepform_dagster.samples.words import digits, letters, organization
from deepform_dagster.schema.kinds import Section, main_index
from deepform_dagster.schema.table import Row
from deepform_dagster.values import Value, monday_of
from deepform_dagster.workshop.labels.label import Label

# Each form's drawing, and its share of random filings.
_FORMS: dict[str, tuple[Callable[[Printer, SampleDocument], None], int]] = {
    "contract": (draw_order, 40),
    "rep_order": (draw_order, 17),
    "invoice": (draw_order, 24),
    "credit_memo": (papers.draw_credit_memo, 5),
    "disclosure": (draw_disclosure, 9),
    "makegood": (papers.draw_makegood, 3),
    "payment": (papers.draw_payment, 2),
    "letter": (papers.draw_letter, 2),
    "unrelated": (papers.draw_unrelated, 5),
}
FORMS = tuple(_FORMS)
_RUNNING_ON = "Page {page}"  # as a style's page numbers, they run on through the file
_LINE_COUNTS = (1, 2, 2, 3, 3, 5, 8, 12)  # for each station of a system's document
_BUNDLE_SHARE = 0.2
_CABLE_SHARE = 0.1
_SUBCHANNEL_SHARE = 0.12
_CLIPPED_SHARE = 0.1
_CANCELLED_SHARE = 0.05
_ODD_COMMISSION_SHARE = 0.08


@dataclass(frozen=True)
class SampleFiling:
    pdf: bytes = field(repr=False)
    label: Label  # its values are those of the main document
    values: tuple[dict[str, Value | None], ...]  # of each of the label's sections
    line_items: tuple[Row, ...]  # LINE_ITEMS columns; air_time and ad_id only for aired spots


def render(
    documents: SampleDocument | Sequence[SampleDocument],
    style: Style | Sequence[Style] = PLAIN,
    file_id: str = "sample",
) -> SampleFiling:
    """Makes one PDF of one or several documents, in one style or in a style each."""
    documents = [documents] if isinstance(documents, SampleDocument) else documents
    styles = [style] * len(documents) if isinstance(style, Style) else style
    sheets, sections, line_items = [], [], []
    pages = 0
    for document, its_style in zip(documents, styles, strict=True):
        is_landscape = its_style.sometimes(
            "landscape", 0.7 if document.form == "rep_order" else 0.25
        )
        sheet = Printer(its_style, is_landscape=is_landscape and document.form != "disclosure")
        sheet.pages_before = pages if its_style.fixed.get("page numbers") == _RUNNING_ON else 0
        draw = draw_system_form if "system" in its_style.fixed else _FORMS[document.form][0]
        draw(sheet, document)
        if its_style.sometimes("faxed", 0.08):
            stamp_fax_line(sheet, document)
        sheets.append(sheet)
        sections.append(Section(pages + 1, pages + len(sheet.pages), document.kind))
        line_items += [
            item | {"first_page": pages + 1, "page": pages + item["page"]}
            for item in sheet.line_items
        ]
        pages += len(sheet.pages)
    main = main_index(sections)
    label = Label(
        file_id, sheets[main].values, tuple(sections), main, family="generated", is_scanned=False
    )
    return SampleFiling(
        pdf_of(sheets), label, tuple(sheet.values for sheet in sheets), tuple(line_items)
    )


def random_filing(
    seed: int, *, form: str | None = None, style: Style | None = None
) -> SampleFiling:
    """Makes one document of the given form, or else anything that a file may hold."""
    rng = Random(f"filing {seed}")
    first = random_document(
        seed, form or rng.choices(FORMS, [share for _, share in _FORMS.values()])[0]
    )
    parts = [(first, Style(seed))]
    if form is None and first.form != "unrelated" and rng.random() < _BUNDLE_SHARE:
        parts += [_companion(rng, first, Style(seed)) for _ in range(rng.choice([1, 1, 2, 3]))]
        rng.shuffle(parts)
    documents = [document for document, _ in parts]
    return render(documents, style or [own for _, own in parts], f"generated-{seed}")


def system_filing(seed: int, system: str | None = None, look: int | None = None) -> SampleFiling:
    """Makes a filing in the manner of one of `systems()`. Its line items are not recorded.

    With `system` it is one document, and filings with the same `look` too share a template.
    """
    rng = Random(f"system filing {seed}")
    chosen = systems()[system or rng.choice(list(systems()))]
    style = Style(seed if look is None else look, {"system": chosen.name})
    first = _system_document(seed, chosen)
    parts = [(first, style)]
    if system is None and rng.random() < _BUNDLE_SHARE:
        if rng.random() < 0.35:
            style = replace(style, fixed={**style.fixed, "page numbers": _RUNNING_ON})
        parts = [(each, style) for each in (first, _sequel(rng, first, chosen))]
    elif system is None and rng.random() < _BUNDLE_SHARE / 2:
        other = rng.choice(list(systems().values()))
        parts.append((_system_document(seed, other), Style(seed + 1, {"system": other.name})))
        parts.append((random_document(seed, "disclosure"), Style(seed)))
        parts = rng.sample(parts, 2)
    filing = render([each for each, _ in parts], [own for _, own in parts], f"system-{seed}")
    return replace(filing, line_items=())


def _system_document(seed: int, system: System) -> SampleDocument:
    rng = Random(f"system document {seed}")
    buy = random_buy(seed)
    service = rng.choice(["tv", "radio"]) if system.service == "any" else system.service
    count = rng.choice([1, 1, 1, 2, 3]) if "several" in system.traits else 1
    stations = [_station(rng, service) for _ in range(count)]
    has_agency = system.form == "rep_order" or rng.random() < (0.55 if service == "radio" else 0.8)
    advertiser = rng.choice([buy.advertiser, organization(rng, "local_sponsor")])
    agency = organization(rng, rng.choice(["agency", "agency", "other_agency"]))
    case = str.upper if rng.random() < 0.3 else str
    commission = rng.choice(["0.15", "0.2605", "0.2775"]) if "rep" in system.traits else "0.15"
    lines = random_lines(rng, buy.flight_from, buy.flight_to, count * rng.choice(_LINE_COUNTS))
    number = digits(rng, 4, 5)
    rarer = [f"{number}-0000{rng.randint(1, 9)}", f"{number}-00{rng.randint(1, 9)}"]
    rarer += [f"C00{digits(rng, 6, 6)}", digits(rng, 10, 10), digits(rng, 3, 4)]
    buy = replace(
        buy,
        form=system.form,
        station="+".join(stations) if service != "network" else None,
        order_num=rng.choice([buy.order_num] * 8 + rarer),
        advertiser=case(advertiser),
        agency=case(agency) if has_agency else None,
        commission=Decimal(commission if has_agency and "net" not in system.traits else 0),
        lines=lines,
        revision=rng.choice([0, 0, 1, 2, 5]),
        issued=buy.issued + timedelta(rng.choice([0, 0, 2])),
    )
    if system.form != "invoice":
        return buy
    end = history.broadcast_month(buy.flight_to)[1]
    billing = (history.broadcast_month(buy.flight_from)[0], end)
    return _varied_invoice(
        rng, replace(buy, invoice_num=f"{buy.order_num}-1", billing=billing, issued=end)
    )


def _station(rng: Random, service: str) -> str:
    call = rng.choice("KW") + letters(rng, 3)
    names = {"cable": digits(rng, 4, 4), "radio": f"{call}-{rng.choice(['FM', 'FM', 'AM'])}"}
    return names.get(service, call)


def _sequel(rng: Random, first: SampleDocument, system: System) -> SampleDocument:
    """Makes the next document of a printout: another client's, or the next flight or invoice."""
    other = _system_document(rng.randrange(2**32), system)
    if first.station and len(other.lines) > first.station.count("+"):
        other = replace(other, station=first.station, seed=first.seed)
    if rng.random() < 0.35:
        return other
    order_num = first.order_num if first.invoice_num and rng.random() < 0.6 else other.order_num
    other = replace(other, advertiser=first.advertiser, agency=first.agency)
    return replace(other, order_num=order_num, commission=first.commission)


def random_document(seed: int, form: str) -> SampleDocument:
    rng = Random(f"document {seed}")
    buy = random_buy(seed)
    if rng.random() < _CABLE_SHARE:
        buy = replace(buy, station=None)
    elif buy.station and rng.random() < _SUBCHANNEL_SHARE:
        buy = replace(buy, station=rng.choice([*"EEGMNO", ""]) + buy.station[1:])
    if rng.random() < _CLIPPED_SHARE:  # by a narrow field in the traffic system
        buy = replace(buy, advertiser=buy.advertiser[: rng.choice([25, 30, 34])].rstrip(" /-,("))
    if rng.random() < _ODD_COMMISSION_SHARE:
        buy = replace(buy, commission=Decimal(rng.choice(["0", "0.1", "0.125", "0.15"])))
    if form in ("invoice", "credit_memo"):
        invoice = _varied_invoice(rng, rng.choice(history.invoices(buy)))
        return invoice if form == "invoice" else history.credit_memo(invoice)
    if form in ("contract", "rep_order"):
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3, 11])):
            buy = history.revised(buy, buy.lines)
        buy = replace(buy, issued=buy.issued + timedelta(rng.choice([0, 0, 2, 7])))
        if rng.random() < _CANCELLED_SHARE:
            struck = rng.choice([(), buy.lines, buy.lines])
            buy = replace(history.cancelled(buy), struck_lines=struck)
    return history.rep_order(buy) if form == "rep_order" else replace(buy, form=form)


def _varied_invoice(rng: Random, invoice: SampleDocument) -> SampleDocument:
    """Numbers an invoice apart from its order, or bills only the weeks that aired, as many do."""
    if rng.random() < 0.6:
        number = (
            rng.choice(["", "", "", "INV", "IN"]) + digits(rng, 4, 9) + rng.choice(["", "", "-1"])
        )
        invoice = replace(invoice, invoice_num=number)
    if rng.random() < 0.4:
        aired = [day for line in invoice.lines for day in line.air_dates]
        end = monday_of(max(aired)) + timedelta(6)
        invoice = replace(invoice, billing=(monday_of(min(aired)), end), issued=end)
    return replace(invoice, issued=invoice.issued + timedelta(rng.choice([0, 0, 1, 3])))


def _companion(rng: Random, first: SampleDocument, style: Style) -> tuple[SampleDocument, Style]:
    """Makes another buy from the same system, or another paper about the same buy."""
    seed = rng.randrange(2**32)
    if rng.random() < 0.45:
        other = replace(random_document(seed, first.form), station=first.station, seed=first.seed)
        if rng.random() < 0.5:
            other = replace(
                other, advertiser=first.advertiser, agency=first.agency, commission=first.commission
            )
        return other, style
    forms = ["disclosure", "disclosure", "rep_order", "contract", "invoice", "letter"]
    form = rng.choice([form for form in forms if form != first.form])
    return replace(random_document(first.seed, form), station=first.station), Style(seed)
