import re
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from hashlib import sha256

import numpy as np
import pytest

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples import history
from deepform_dagster.samples.content import SampleLine, random_buy
from deepform_dagster.samples.filing import random_filing, render, system_filing
from deepform_dagster.samples.style import Style
from deepform_dagster.samples.system_forms import systems
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.values import comparable, monday_of
from deepform_dagster.workshop.labels.matching import match_values


@pytest.fixture(scope="module")
def filings():
    return [(filing, read_pdf(filing.pdf)) for filing in map(random_filing, range(200))]


def test_every_labelled_value_is_printed_in_its_own_document(filings):
    for filing, pages in filings:
        assert filing.label.sections[-1].last_page == len(pages)
        for (first, last, _), values in zip(filing.label.sections, filing.values, strict=True):
            assert tuple(values) == FIELDS
            own = pages[first - 1 : last]
            text = comparable("".join(word for page in own for word in page.words))
            for field, match in match_values(own, values).items():
                value = values[field]
                is_printed = comparable(value) in text if isinstance(value, str) else match.runs
                assert value is None or is_printed, (filing.label.file_id, field)


def test_words_stay_on_the_page_and_off_each_other(filings):
    for filing, pages in filings:
        for page in pages:
            x0, y0, x1, y1 = page.boxes.T
            assert x0.min() > 0 and x1.max() < page.width and y1.max() < page.height
            across = np.minimum.outer(x1, x1) - np.maximum.outer(x0, x0)
            down = np.minimum.outer(y1, y1) - np.maximum.outer(y0, y0)
            clashes = np.argwhere(np.triu((across > 1) & (down > 0.4 * (y1 - y0)), 1))
            assert not [(page.words[a], page.words[b]) for a, b in clashes], filing.label.file_id


def test_line_items_add_up_to_the_gross_of_orders_and_invoices(filings):
    for filing, _ in filings:
        for (first, last, kind), values in zip(filing.label.sections, filing.values, strict=True):
            items = [item for item in filing.line_items if item["first_page"] == first]
            if kind in ("contract", "rep_order", "invoice"):
                assert sum(item["amount"] for item in items) == values["gross_amount"]
            else:
                assert not items
            assert kind != "credit_memo" or values["gross_amount"] < 0
            assert kind != "disclosure" or values["gross_amount"] is None
            for item in items:
                assert item["spots"] * item["rate"] == item["amount"]
                assert monday_of(item["date_from"]) == monday_of(item["date_to"])
                assert first <= item["page"] <= last


def test_a_systems_form_prints_the_names_and_numbers_of_its_label():
    for seed, name in enumerate(systems()):
        filing = system_filing(seed, name)
        text = comparable("".join(word for page in read_pdf(filing.pdf) for word in page.words))
        for field, value in filing.label.values.items():
            parts = re.split(r"[\s+_]", value) if isinstance(value, str) else []
            assert all(comparable(part) in text for part in parts), (name, field)


def test_filings_vary(filings):
    labels = [filing.label for filing, _ in filings]
    assert {section.kind for label in labels for section in label.sections} == set(KINDS)
    assert sum(len(label.sections) > 1 for label in labels) > 20
    for field in FIELDS:
        is_absent = Counter(label.values[field] is None for label in labels)
        assert min(is_absent[True], is_absent[False]) >= 3, field


def test_a_seed_gives_the_same_bytes_in_another_process():
    code = (
        "from deepform_dagster.samples.filing import random_filing; import hashlib;"
        "print(hashlib.sha256(b''.join(random_filing(n).pdf for n in range(20))).hexdigest())"
    )
    elsewhere = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    here = sha256(b"".join(random_filing(seed).pdf for seed in range(20)))
    assert elsewhere.stdout.decode().strip() == here.hexdigest()


def test_the_plain_style_prints_the_content_that_was_set():
    line = SampleLine("News", Decimal(100), (date(2020, 10, 9), date(2020, 10, 12)))
    fields = {"station": "WQXZ", "advertiser": "Peña (D) for Mayor", "agency": None}
    buy = random_buy(1, order_num="0042", revision=2, lines=(line,), **fields)
    filing = render(buy)
    assert filing.label.values == dict.fromkeys(FIELDS) | fields | {
        "contract_num": "0042",
        "flight_from": date(2020, 10, 9),
        "flight_to": date(2020, 10, 12),
        "gross_amount": 200,
        "net_amount": 200,
        "revision_num": "2",
        "revision_date": buy.issued,
        "product": filing.label.values["product"],
        "estimate_num": filing.label.values["estimate_num"],
    }
    assert "Advertiser: Peña (D) for Mayor" in " ".join(read_pdf(filing.pdf)[0].words)


def test_an_invoice_without_flight_or_order_follows_the_label_conventions():
    invoice = replace(history.invoices(random_buy(1))[0], invoice_num="7001-2")
    values = render(invoice, Style(fixed={"flight": False, "order on invoice": False})).label.values
    assert (values["flight_from"], values["flight_to"]) == invoice.billing
    assert values["contract_num"] == "7001"


def test_the_main_document_is_the_contract_wherever_it_stands():
    buy = random_buy(2)
    label = render([history.disclosure(buy), history.rep_order(buy), buy]).label
    assert (label.main, label.values["contract_num"]) == (2, buy.order_num)


def test_an_unrelated_paper_has_no_fields():
    label = random_filing(3, form="unrelated").label
    assert (label.sections[0].kind, set(label.values.values())) == ("other", {None})
