"""What a header says of a buy's numbers, parties and dates, each under one of its many captions."""

from datetime import date, timedelta
from random import Random

from deepform_dagster.samples.captioned import CaptionedValue
from deepform_dagster.samples.content import SampleDocument
from deepform_dagster.samples.style import Style
from deepform_dagster.samples.words import any_of, digits, letters, person, phone, word_lists
from deepform_dagster.values import Value

_CODED_NAMES = [
    "{0} ({1})",
    "{0} ({1})",
    "{0} - {1}",
    "({1}) {0}",
    "{0} #{1}",
    "{1} {0}",
    "( ) {0}",
]
_USUAL_ASIDES = ("estimate", "product", "salesperson")
_RARE_ASIDES = ("election", "due_date", "other_sum")
_REPS_ALONE = ("market", "rating", "assistant", "survey", "agency_order")
_REPS_ASIDES = (*_REPS_ALONE, "buyer", "office", "demographic")
_STATIONS_ASIDES = ("billing_cycle", "terms", "commission_rate", "account")


def number_entries(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    """Gives the issuer's number for the buy, with its revision and the invoice's number."""
    if document.invoice_num is None:
        return _order_entries(document, style)
    # Where no order is printed, the invoice's number without its suffix stands for it.
    stem = document.invoice_num.rsplit("-", 1)[0]
    values = {"invoice_num": document.invoice_num, "contract_num": stem}
    caption = style.caption(document.form)
    if not style.usually("order on invoice", 0.87):
        return [CaptionedValue(caption, document.invoice_num, values)]
    return [
        CaptionedValue(caption, document.invoice_num, {"invoice_num": document.invoice_num}),
        CaptionedValue(
            style.caption("order"), document.order_num, {"contract_num": document.order_num}
        ),
    ]


def _order_entries(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    is_reps = document.form == "rep_order"
    number = (is_reps and document.rep_num) or document.order_num
    caption = style.caption("rep_number" if is_reps else "order")
    is_printed = document.revision > 0 or style.sometimes("revision 0", 0.35)
    revision = str(document.revision) if is_printed else ""
    of_number, of_revision = {"contract_num": number}, {"revision_num": revision or None}
    manner = style.pick(
        "revision", ["apart", "apart", "slash", "slash", "bracket", "words", "none"]
    )
    if manner == "slash":
        joint = style.pick("revision joint", [" / ", " / ", " / ", "/", "-", " - "])
        text = number + (joint + revision if revision else style.pick("bare", [" /", ""]))
        return [CaptionedValue(style.caption("order_with_revision"), text, of_number | of_revision)]
    if manner == "bracket" and revision:
        pattern = style.pick("bracket", ["{} (Rev {})", "{} Rev {}", "{} Rev. {}", "{} Ver {}"])
        return [CaptionedValue(caption, pattern.format(number, revision), of_number | of_revision)]
    entries = [CaptionedValue(caption, number, of_number)]
    if manner == "words" and document.revision:
        words = style.pick("version", ["Highlighting Revision", "Revision", "Current State Rev"])
        entries.append(CaptionedValue(style.cased("Version"), f"{words} {revision}", of_revision))
    elif manner == "words":
        entries.append(CaptionedValue(style.cased("Version"), "Original Order"))
    elif manner == "apart" and revision:
        entries.append(CaptionedValue(style.caption("revision"), revision, of_revision))
    return entries


def linked_entries(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    if not style.usually("linked number", 0.7):
        return []
    if document.form == "rep_order":
        caption = style.caption("station_number_at_rep")
        is_known = style.usually("traffic number", 0.8)
        number = document.order_num if is_known else None
    else:
        caption, number = style.caption("rep_number_at_station"), document.rep_num
        if number and style.sometimes("estimate with rep number", 0.1):
            values = {"linked_num": number, "estimate_num": estimate(document)}
            text = f"{estimate(document) or ''}/{number}"
            return [CaptionedValue(style.caption("estimate_and_rep_number"), text, values)]
    return [CaptionedValue(caption, number or "", {"linked_num": number})]


def station_entry(document: SampleDocument, style: Style) -> CaptionedValue:
    rng = document.random("station")
    if document.station is None:
        syscode = digits(rng, 4, 4)
        caption = style.cased(style.pick("zone", ["Syscode", "Zone"]))
        return CaptionedValue(caption, syscode, {"station": syscode})
    patterns = ["{0}", "{0}", "{0}-TV", "{0}-TV", "{0}-TV {1}", "{1} ({0})", "{0} - {1}", "{0} TV"]
    if call_sign(document) != document.station:
        patterns = ["{0}", "{0}", f"{call_sign(document)} {any_of(rng, 'network')} ({{0}})"]
    text = style.pick("station", patterns).format(
        document.station, style.cased(market(document)[:-3])
    )
    return CaptionedValue(style.caption("station"), text, {"station": document.station})


def call_sign(document: SampleDocument) -> str:
    """Gives the station's call sign. A subchannel's code has another first letter."""
    station = document.station or ""
    return station if station[0] in "KW" else document.random("call").choice("KW") + station[1:]


def market(document: SampleDocument) -> str:
    return any_of(document.random("market"), "city")


def advertiser_entry(document: SampleDocument, style: Style) -> CaptionedValue:
    text = _with_code(document, style, document.advertiser)
    return CaptionedValue(
        style.caption("advertiser"), text, {"advertiser": document.advertiser}, wraps=True
    )


def agency_entry(document: SampleDocument, style: Style) -> CaptionedValue:
    if document.agency:
        text = _with_code(document, style, document.agency)
    else:
        text = style.pick("direct", ["", "", "Direct", "N/A", "Direct Political"])
    return CaptionedValue(style.caption("agency"), text, {"agency": document.agency}, wraps=True)


def _with_code(document: SampleDocument, style: Style, name: str) -> str:
    pattern = style.pick("account code", [*["{0}"] * 18, *_CODED_NAMES])
    return pattern.format(name, digits(document.random(name), 5, 6))


def flight_entries(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    start, end = document.flight_from, document.flight_to
    return _period_entries(style, "flight", {"flight_from": start}, {"flight_to": end})


def period_groups(document: SampleDocument, style: Style) -> dict[str, list[CaptionedValue]]:
    """Gives the flight and the billing period, which stands for a flight that is not printed."""
    has_flight = style.usually("flight", 0.55 if document.billing else 0.96)
    groups = {"flight": flight_entries(document, style)} if has_flight else {}
    if document.billing and style.usually("billing period", 0.7 if has_flight else 0.95):
        names = ["billing"] if has_flight else ["billing", "flight"]
        starts = {f"{name}_from": document.billing[0] for name in names}
        ends = {f"{name}_to": document.billing[1] for name in names}
        groups["billing"] = _period_entries(style, "billing", starts, ends)
    return groups


def _period_entries(
    style: Style, name: str, starts: dict[str, date], ends: dict[str, date]
) -> list[CaptionedValue]:
    start, end = min(starts.values()), min(ends.values())
    if style.usually(f"{name} in one", 0.65):
        return [CaptionedValue(style.caption(name), style.period(start, end), starts | ends)]
    first, last = style.caption(f"{name}_pair").split("|")
    return [
        CaptionedValue(first, style.day(start), starts),
        CaptionedValue(last, style.day(end), ends),
    ]


def date_entries(document: SampleDocument, style: Style) -> list[CaptionedValue]:
    """Gives the day of this version. Without one, the print date stands for it."""
    issued, entered = style.day(document.issued), style.day(document.entered)
    values = {"revision_date": document.issued}
    if document.invoice_num:
        return [CaptionedValue(style.caption(f"{document.form}_date"), issued, values)]
    manner = style.pick("dates", ["revised", "both", "both", "slash", "none", "none"])
    if manner == "slash":
        return [
            CaptionedValue(style.caption("entered_and_revised"), f"{entered} / {issued}", values)
        ]
    revised = CaptionedValue(
        style.caption("revised"), issued + _time_of_day(document, style), values
    )
    both = [CaptionedValue(style.caption("entered"), entered), revised]
    return {"revised": [revised], "both": both, "none": []}[manner]


def print_date_entry(
    document: SampleDocument, style: Style, *, is_only_date: bool
) -> CaptionedValue:
    day = document.issued + timedelta(document.random("printed").choice([0, 0, 1, 3, 20]))
    caption = style.caption("printed")
    if not is_only_date and caption.lower() == "date":
        caption = style.cased("Printed")
    text = style.day(day) + _time_of_day(document, style)
    return CaptionedValue(caption, text, {"revision_date": day} if is_only_date else {})


def _time_of_day(document: SampleDocument, style: Style) -> str:
    rng = document.random("time")
    clock = style.clock(rng.randint(8, 18), rng.randrange(60))
    return style.pick("time of day", ["", "", f" {clock}", f" at {clock}"])


def estimate(document: SampleDocument) -> str | None:
    rng = document.random(f"estimate {document.flight_from}")
    number = digits(rng, 3, 4)
    rarer = [digits(rng, 1, 2), digits(rng, 5, 6), f"0{digits(rng, 3, 3)}", f"Est {number}"]
    rarer += [letters(rng, rng.randint(2, 4)) + number, rng.choice(["Candidate", number + "A"])]
    return rng.choice([*[number] * 12, *rarer, None, None, None])


def product(document: SampleDocument) -> str | None:
    rng = document.random("product")
    return title(document, rng) if rng.random() < 0.93 else None


def title(document: SampleDocument, rng: Random) -> str:
    """Makes up what a clerk might type to describe the buy."""
    start, end = document.flight_from, document.flight_to
    return any_of(rng, "title").format(
        name=document.advertiser,
        clipped=document.advertiser.upper()[:20].strip(),
        word=max(document.advertiser.replace("/", " ").split() or [""], key=len),
        days=f"{start.month}/{start.day}-{end.month}/{end.day}",
        state=market(document)[-2:],
        year=end.year,
        n=digits(rng, 3, 4),
        digit=rng.randint(1, 9),
    )


def aside_entries(document: SampleDocument, style: Style) -> dict[str, list[CaptionedValue]]:
    """Gives the rest of a header: the product, the estimate, and much that is no field."""
    rng = document.random("asides")
    number = digits(document.random("estimate"), 3, 4)
    short_flight = "-".join(
        f"{day.month}/{day.day}" for day in (document.flight_from, document.flight_to)
    )
    surname = max(document.advertiser.replace("/", " ").split() or [""], key=len)
    other_sum = document.gross * rng.choice([2, 3, 7]) + rng.randrange(0, 500, 25)
    choices = {
        "estimate": [number, number, digits(rng, 5, 6), ""],
        "product": [
            *("Political", "Issue", "Candidate", f"{surname} {short_flight}", f"{surname} TV"),
            document.advertiser.upper()[:20],
        ],
        "title": [title(document, document.random("title"))],
        "salesperson": [person(rng), f"{any_of(rng, 'city')[:-3]} House"],
        "buyer": [person(rng), person(rng).upper(), ""],
        "office": [any_of(rng, "city")[:-3], "National", "Local"],
        "market": [market(document)[:-3]],
        "phone": [phone(rng)],
        "cpe": [f"{digits(rng, 2, 4)}/{digits(rng, 2, 4)}/{number}"],
        "account": [digits(rng, 4, 7), letters(rng, 4), ""],
        "agency_code": [digits(rng, 4, 7), letters(rng, 2) + digits(rng, 4, 5), ""],
        "purchase_order": [digits(rng, 5, 8), ""],
        "agency_order": [digits(rng, 6, 8), digits(rng, 7, 7), ""],
        "assistant": [person(rng), ""],
        "survey": ["Nielsen", "NSI", "Comscore", ""],
        "demographic": ["A35+", "Adults 25-54", "HH"],
        "order_type": ["Political", "Political Issue", "Normal", "Cash"],
        "billing_cycle": ["Broadcast", "Weekly", "EOM", "Calendar"],
        "terms": ["Cash in Advance", "Net 30", "CIA"],
        "status": ["Confirmed", "Approved"] if document.lines else ["Cancelled"],
        "commission_rate": [f"{document.commission:.0%}", f"{document.commission * 100:.2f}"],
        "due_date": [style.day(document.issued + timedelta(30))],
        "election": [style.day(document.flight_to + timedelta(rng.randint(1, 60)))],
        "rating": [f"{rng.uniform(5, 900):.2f}"],
        "other_sum": [style.money(other_sum), style.money(other_sum * 0)],
        "comment": [
            f"Paid by check {digits(rng, 4, 5)}",
            f"Replaces {digits(rng, 6, 7)}",
            "New order",
            "",
        ],
    }
    names = [name for name in word_lists("wordings")["aside"] if _has_aside(name, document, style)]
    texts = {name: rng.choice(choices[name]) for name in names}
    if "cpe" not in texts and style.sometimes("free text", 0.6):
        typed = {"estimate": estimate(document), "product": product(document)}
        texts |= {name: text or "" for name, text in typed.items() if name in texts}
    fields: dict[str, dict[str, Value]] = {}
    if printed := texts.get("estimate") or ("cpe" in texts and number):
        fields = {name: {"estimate_num": printed} for name in ("estimate", "cpe")}
    if texts.get("product") and "prod" in style.wording("aside", "product").lower():
        fields["product"] = {"product": texts["product"].strip()}
    return {
        name: [CaptionedValue(style.wording("aside", name), text, fields.get(name, {}), wraps=True)]
        for name, text in texts.items()
    }


def _has_aside(name: str, document: SampleDocument, style: Style) -> bool:
    """Decides whether a header prints this. A rep's has audiences, and a station's has billing."""
    is_reps = document.form == "rep_order"
    if name in _USUAL_ASIDES or (is_reps and name in _REPS_ASIDES):
        return style.usually(f"has {name}", 0.8)
    is_rare = name in _RARE_ASIDES or name in (_STATIONS_ASIDES if is_reps else _REPS_ALONE)
    share = style.pick("asides", [0.3, 0.15, 0.3, 0.45, 0.6])
    return style.sometimes(f"has {name}", share / 3 if is_rare else share)
