"""What the blanks of a traffic system's form are filled with, and the labels that follow."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from deepform_dagster.samples import entries, words
from deepform_dagster.samples.content import SampleDocument, SampleLine
from deepform_dagster.samples.style import MONTHS, Style
from deepform_dagster.values import CENT, Value

AGENCY_SHARE = Decimal("0.15")
_REWORDED = (
    *("advertiser", "agency", "station", "order", "invoice"),
    *("flight", "billing", "gross", "net"),
)
_SUMS = ("gross", "net", "due")


class Facts:
    """Gives the text for each `{blank}`, and notes in `values` the fields that it has printed."""

    def __init__(
        self,
        document: SampleDocument,
        style: Style,
        values: dict[str, Value | None],
        whole: SampleDocument | None = None,
        row: int = 0,
    ) -> None:
        """For a row of a table, `document` has only that row's lines, and `whole` has all."""
        self.document, self.style, self.values, self.row = document, style, values, row
        self.whole = whole or document
        self.rng = document.random(f"facts {row}")

    def part(self, row: int, lines: tuple[SampleLine, ...], station: str | None) -> "Facts":
        days = [day for line in lines for day in line.air_dates]
        part = replace(
            self.document, lines=lines, station=station, flight_from=min(days), flight_to=max(days)
        )
        return Facts(part, self.style, self.values, self.document, row)

    def items(self, items: str) -> Iterator[tuple[str | None, str]]:
        """Gives the caption, if there is one, and the unfilled text of each printed item."""
        style = self.style
        for item in items.split(" | "):
            is_left_out = item[0] == "?" and style.sometimes(item, 0.45)
            if is_left_out or (item[0] == "&" and not self.whole.agency):
                continue
            caption, equals, text = f"{item.lstrip('?&')} ".partition(" = ")
            blank = text.strip("{} ")
            can_reword = blank in _REWORDED and not self.row and style.sometimes("reworded", 0.4)
            if can_reword and style.sometimes(f"new {caption}", 0.5):
                caption = style.caption(blank)
            if blank == "flight" and not self.row and style.sometimes("wrapped flight", 0.12):
                text = style.pick("wrap", ["{from}\n- {to}", "{from} -\n{to}"])
            if blank == "advertiser" and not self.row and style.sometimes("lost caption", 0.1):
                caption = ""  # as when it is printed in a picture
            yield (style.cased(caption), text.strip()) if equals else (None, caption.strip())

    def __getitem__(self, blank: str) -> str:
        if blank[0] == "n" and blank[1:].isdigit():
            return words.digits(self.document.random(blank), int(blank[1]), int(blank[1]))
        if blank in _FIELDS:
            text, values = _FIELDS[blank](self)
            is_whole = not self.row or (blank in _SUMS and self.document.gross == self.whole.gross)
            if is_whole or blank in ("station", "advertiser"):
                self.values.update(values)
            return text
        return _ASIDES[blank](self)

    def day(self, day: date) -> str:
        return self.style.day(day, is_in_table=self.row > 0)

    def money(self, amount: Decimal) -> str:
        return self.style.money(amount.quantize(CENT))

    def deducted(self, amount: Decimal) -> str:
        return self.money(amount * self.style.pick("commission sign", [1, -1]))

    def own(self, name: str) -> str:
        """Gives one of the buy's parties or places, the same wherever it is printed."""
        return words.organization(self.document.random(name), name)

    @property
    def commission(self) -> Decimal:
        """The agency's commission. What else parts the net from the gross is the rep's."""
        return self.document.gross * min(self.document.commission, AGENCY_SHARE)

    @property
    def dropped(self) -> Decimal:
        has_dropped = self.document.random("dropped").random() < 0.5
        lines = [line for line in self.document.lines if line == self.whole.lines[0]]
        return sum((line.rate for line in lines if has_dropped), Decimal(0))

    @property
    def other_sum(self) -> Decimal:
        return Decimal(self.document.random("other sum").randrange(50, 9000, 5))

    @property
    def first_day(self) -> date:
        return self.document.lines[0].air_dates[0]


Printed = tuple[str, dict[str, Value | None]]


def _text(field: str, value: str | None) -> Printed:
    return value or "", {field: value}


def _day(facts: Facts, field: str, day: date) -> Printed:
    return facts.day(day), {field: day}


def _period(facts: Facts, name: str, start: date, end: date) -> Printed:
    text = facts.style.period(start, end, is_in_table=facts.row > 0)
    return text, {f"{name}_from": start, f"{name}_to": end}


def _sum(facts: Facts, field: str) -> Printed:
    amount = facts.document.gross if field == "gross_amount" else facts.document.net
    return facts.money(amount), {field: amount}


def _agency(facts: Facts) -> Printed:
    agency = facts.document.agency
    return agency or facts.style.pick("no agency", ["", "", "No", "Direct", "None"]), {
        "agency": agency
    }


def _payer(facts: Facts) -> Printed:
    field = "agency" if facts.document.agency else "advertiser"
    return _text(field, facts.document.agency or facts.document.advertiser)


def _station(facts: Facts) -> Printed:
    """Prints the stations. A table's row prints its own, and the rows together print them all."""
    stations = (facts.document.station or "").split("+")
    suffix = facts.style.pick("tv suffix", ["-TV", "", " TV"])
    names = [each + suffix if each.isalpha() else each for each in stations]
    joint = facts.style.pick("station joint", [", ", ",", " / "])
    return joint.join(names), {"station": facts.whole.station}


def _call(facts: Facts) -> Printed:
    call = (facts.document.station or "").split("+")[0].split("-")[0]
    return call, {"station": facts.values["station"] or call}


def _order(facts: Facts, prefix: str = "") -> Printed:
    return _text("contract_num", prefix + facts.document.order_num)


def _printed(facts: Facts) -> Printed:
    day = facts.document.issued + timedelta(facts.document.random("printed").choice([0, 1, 30]))
    return facts.day(day), {"revision_date": facts.values["revision_date"] or day}


def _cpe(facts: Facts) -> Printed:
    estimate = entries.estimate(facts.document)
    joint = facts.style.pick("cpe joint", ["/", " / "])
    codes = [facts["n3"], facts["n4"]] if estimate else ["", ""]
    return joint.join([*codes, estimate or ""]), {"estimate_num": estimate}


def _coded_product(facts: Facts) -> Printed:
    sorts = ["Political - Candidate", "POLITICAL ISSUE (ns)", "POLITICAL CANDIDATE (ns)", "Issue"]
    return _text("product", f"{facts.rng.choice(sorts)} ({facts['n4']})")


_FIELDS: dict[str, Callable[[Facts], Printed]] = {
    "advertiser": lambda f: _text("advertiser", f.document.advertiser),
    "underscored": lambda f: _text("advertiser", f.document.advertiser.replace(" ", "_")),
    "agency": _agency,
    "payer": _payer,
    "station": _station,
    "call": _call,
    "order": _order,
    "platform_order": lambda f: _order(f, f.style.pick("platform", ["WOC", "WOC", "EC", "ORD"])),
    "linked": lambda f: _text("linked_num", f.document.rep_num),
    "invoice": lambda f: _text("invoice_num", f.document.invoice_num),
    "revision": lambda f: _text("revision_num", str(f.document.revision)),
    "revision_digit": lambda f: _text("revision_num", str(f.document.revision % 10)),
    "estimate": lambda f: _text("estimate_num", entries.estimate(f.document)),
    "cpe": _cpe,
    "product": lambda f: _text("product", entries.product(f.document)),
    "coded_product": _coded_product,
    "from": lambda f: _day(f, "flight_from", f.document.flight_from),
    "to": lambda f: _day(f, "flight_to", f.document.flight_to),
    "flight": lambda f: _period(f, "flight", f.document.flight_from, f.document.flight_to),
    "billing": lambda f: _period(f, "billing", *(f.document.billing or ())),
    "dated": lambda f: _day(f, "revision_date", f.document.issued),
    "printed": _printed,
    "gross": lambda f: _sum(f, "gross_amount"),
    "net": lambda f: _sum(f, "net_amount"),
    # With no commission and one total, that total is the gross.
    "due": lambda f: _sum(f, "net_amount" if f.document.commission else "gross_amount"),
}
_ASIDES: dict[str, Callable[[Facts], str]] = {
    "person": lambda f: words.person(f.rng),
    "phone": lambda f: words.phone(f.rng),
    "address": lambda f: "\n".join(words.address(f.rng, words.any_of(f.rng, "city"))),
    "street": lambda f: f["address"].split("\n")[0],
    "city": lambda f: f["address"].split("\n")[-1],
    "town": lambda f: entries.market(f.document)[:-3],
    "email": lambda f: f"{words.any_of(f.rng, 'first').lower()}@example.com".replace(" ", ""),
    "owner": lambda f: f.own(
        "cable_system" if (f.whole.station or "0")[0].isdigit() else "group_owner"
    ),
    "rep_firm": lambda f: f.own("rep_firm"),
    "brand": lambda f: f"{f.own('station_brand')} {f['frequency']}",
    "frequency": lambda f: f"{f.document.random('dial').randrange(881, 1079, 2) / 10}",
    "sisters": lambda f: f.style.pick("sisters", [" ", "/", " * "]).join(
        f.rng.sample([f["call"], *(f"W{words.letters(f.rng, 3)}" for _ in range(2))], 3)
    ),
    "reminder": lambda f: (f.document.station or "").split("+")[0],
    "reminder_name": lambda f: f.document.advertiser,
    "medium": lambda f: "Radio" if "-" in (f.document.station or "") else "TV",
    "title": lambda f: entries.title(f.document, f.rng),
    "entered": lambda f: f.day(f.document.entered),
    "due_date": lambda f: f.day(f.document.issued + timedelta(30)),
    "wide_range": lambda f: f.style.period(
        f.document.entered - timedelta(170), f.document.flight_to + timedelta(80)
    ),
    "month": lambda f: f"{MONTHS[f.document.flight_to.month - 1]} {f.document.flight_to.year}",
    "time": lambda f: f.style.clock(f.rng.randint(5, 22), f.rng.randrange(60)),
    "commission": lambda f: f.deducted(f.commission),
    "rep_commission": lambda f: f.deducted(f.document.gross - f.document.net - f.commission),
    "charges": lambda f: f.money(f.document.gross + f.dropped),
    "dropped": lambda f: f.deducted(f.dropped),
    "zero": lambda f: f.money(Decimal(0)),
    "paid": lambda f: f.deducted(f.document.net),
    "other_sum": lambda f: f.money(f.other_sum),
    "balance": lambda f: f.money(f.other_sum + f.document.net),
    "other_rate": lambda f: f.money(Decimal(f.rng.randrange(500, 90000)) / 100),
    "rating": lambda f: f"{f.rng.uniform(0.2, 9):.1f}",
    "audience": lambda f: f"{f.document.spots * f.whole.random('reach').randint(90, 900):,}",
    "spots": lambda f: str(f.document.spots),
    "row": lambda f: str(f.row),
    "day": lambda f: f.day(f.first_day),
    "weekday": lambda f: f"{f.first_day:%a}",
    "slot": lambda f: "-".join(f.style.clock(f.document.lines[0].hour + n) for n in (0, 1)),
    "program": lambda f: f.style.cased(f.document.lines[0].program),
    "network": lambda f: words.any_of(f.rng, "cable_network"),
    "length": lambda f: (
        f.style.pick("length", [":", "", ""]) + str(f.document.lines[0].length_seconds)
    ),
    "rate": lambda f: f.money(f.document.lines[0].rate),
    "net_rate": lambda f: f.money(f.document.net_of(f.document.lines[0].rate)),
    "isci": lambda f: words.letters(f.document.random("isci"), 4) + f["n4"],
}
