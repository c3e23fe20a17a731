"""A template whose captions mislead: what it calls an order's number is somebody else's."""

import io
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from reportlab.pdfgen.canvas import Canvas

from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.schema.kinds import Section
from deepform_dagster.workshop.labels.label import Example, Label

SURNAMES = ["Quillery", "Ossmere", "Thornholt", "Brackmore", "Kestwick", "Nesbmore", "Dunmston"]


def odd_filing(number, footer=""):
    rng = Random(number)
    start = date(2026, 9, 7) + timedelta(7 * rng.randrange(6))
    values = {
        "station": "K" + "".join(rng.sample("QXZJV", 3)),
        "contract_num": f"Z{rng.randrange(10, 99)}/{rng.randrange(1000, 9999)}",
        "advertiser": f"{rng.choice(SURNAMES)} {rng.choice(['Holdings', 'Media Group', 'Now'])}",
        "agency": f"Friends of {rng.choice(['Ada', 'Ben', 'Cleo'])} {SURNAMES[number % 7]}",
        "flight_from": start,
        "flight_to": start + timedelta(13),
        "gross_amount": Decimal(rng.randrange(20, 90) * 50).quantize(Decimal("0.01")),
    }
    rows = [
        ("Airtime Docket", "", "Issued through the traffic desk", ""),
        ("Outlet", values["station"], "Order #", rng.randrange(10**5, 10**6)),
        ("Docket", values["contract_num"], "Ledger desk", "North wing"),
        ("Patron", values["advertiser"], "Broker", values["agency"]),
        ("Opens", f"{start:%m/%d/%Y}", "Closes", f"{values['flight_to']:%m/%d/%Y}"),
        ("Start Date", f"{start - timedelta(9):%m/%d/%Y}", "Clearance", "Granted"),
        ("Outlay", f"${values['gross_amount']:,}", "Total", f"${rng.randrange(90, 200) * 50:,}.00"),
        ("Keep this docket", "", "Queries go to the desk", footer),
    ]
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    canvas.setFont("Helvetica", 9)
    for line, row in enumerate(rows):
        for x, text in zip((40, 120, 320, 400), row, strict=True):
            canvas.drawString(x, 780 - 24 * line, str(text))
    canvas.save()
    return Label(f"odd-{number}", values, (Section(1, 1, "rep_order"),)), file.getvalue()


def odd_example(number):
    label, pdf = odd_filing(number)
    return Example(label, read_pdf(pdf), sha256_of(pdf))
