"""The samples inside the package. `python -m deepform_dagster.samples.bundled` rebuilds them."""

import json
from dataclasses import replace
from datetime import date
from pathlib import Path
from random import Random
from typing import Any

from deepform_dagster.samples import FOLDER, LABELS, history
from deepform_dagster.samples.content import SampleDocument, random_buy, random_lines
from deepform_dagster.samples.filing import SampleFiling, render
from deepform_dagster.samples.scan import scan
from deepform_dagster.samples.style import Style
from deepform_dagster.workshop.labels.manifests import label_record

_BOXED = Style(
    fixed={
        "arrangement": "above",
        "blocks": "left",
        "parties": "payer",
        "revision": "slash",
        "dates": "slash",
        "print date": "top",
        "letterhead place": ("left", "center"),
        "table ruling": "heading",
        "size": 8,
    }
)
_LANDSCAPE = Style(
    fixed={
        "landscape": True,
        "columns": 3,
        "caption alignment": "right",
        "revision": "words",
        "sums": "header",
        "net": False,
        "table ruling": "cells",
        "caption.revised": "Changes as of",
        "caption.gross": "Total $",
        "has cpe": True,
        "has buyer": True,
        "has market": True,
        "date": "{m}/{d}/{y}",
    }
)
_SERIF = Style(
    fixed={
        "font": ("Times-Roman", "Times-Bold"),
        "size": 10,
        "parties": "both",
        "account code": "{0} ({1})",
        "title.contract": "Order Confirmation",
        "caption.order": "Order No.",
        "flight in one": False,
        "table ruling": "rows",
        "date": "{m:02}/{d:02}/{y}",
    }
)


def bundled_filings() -> list[SampleFiling]:
    """Makes four buys by three sponsors, one of which two stations spell differently."""
    senate = _buy(
        2020001,
        date(2020, 10, 5),
        date(2020, 10, 18),
        station="WQXZ",
        order_num="482913",
        rep_num="26811470",
        advertiser="Thea Lunquist for Senate",
        agency="Kestrel Media Group",
    )
    senate_elsewhere = _buy(
        2020002,
        date(2020, 10, 12),
        date(2020, 10, 18),
        station="KZQJ",
        order_num="1730558",
        advertiser="POL/Thea Lunquist/I/Senate",
        agency="Kestrel Media Group",
    )
    issue = _buy(
        2020003,
        date(2020, 9, 14),
        date(2020, 9, 25),
        station="KXQW",
        order_num="90417",
        advertiser="Neighbors for Safer Bridges",
        agency="Oxbow Strategies",
    )
    direct = _buy(
        2020004,
        date(2020, 10, 27),
        date(2020, 11, 2),
        station="WZJQ",
        order_num="661204",
        advertiser="Committee to Elect Otis Fenmere",
        agency=None,
    )
    revision = history.revised(senate)
    [issue_invoice] = history.invoices(issue)
    return [
        render(history.rep_order(senate), _LANDSCAPE, "lunquist-wqxz-rep-order"),
        render(senate, _BOXED, "lunquist-wqxz-contract"),
        render(revision, _BOXED, "lunquist-wqxz-contract-revised"),
        render(history.invoices(revision), _BOXED, "lunquist-wqxz-invoice"),
        render(history.disclosure(senate), file_id="lunquist-wqxz-disclosure"),
        _scanned(render(senate_elsewhere, file_id="lunquist-kzqj-contract-scan")),
        render(issue, _SERIF, "bridges-kxqw-order"),
        render(issue_invoice, _SERIF, "bridges-kxqw-invoice"),
        render(history.credit_memo(issue_invoice), _SERIF, "bridges-kxqw-credit"),
        render([direct, history.disclosure(direct)], file_id="fenmere-wzjq-bundle"),
    ]


def write_bundled(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    filings = bundled_filings()
    for filing in filings:
        (folder / f"{filing.label.file_id}.pdf").write_bytes(filing.pdf)
    lines = [json.dumps(label_record(filing.label)) + "\n" for filing in filings]
    (folder / LABELS.name).write_text("".join(lines), encoding="utf-8")


def _buy(seed: int, start: date, end: date, **fields: Any) -> SampleDocument:
    lines = random_lines(Random(seed), start, end, count=5)
    return random_buy(seed, flight_from=start, flight_to=end, lines=lines, **fields)


def _scanned(filing: SampleFiling) -> SampleFiling:
    pdf = scan(filing.pdf, skew=2.0, noise=0.2, is_bilevel=True)
    return replace(filing, pdf=pdf, label=replace(filing.label, is_scanned=True))


if __name__ == "__main__":
    write_bundled(FOLDER)
