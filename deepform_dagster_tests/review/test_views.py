"""The queue, a document's view, dropped files and the guards."""

import io
import threading
from datetime import date
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np
import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.current import lake_version
from deepform_dagster.review import counting, index
from deepform_dagster.review.app import create_app
from deepform_dagster.review.entry import marked_value, typed_value
from deepform_dagster.samples.scan import scan
from deepform_dagster.schema.doubts import Doubt, doubt_columns
from deepform_dagster.schema.fields import FIELD_TYPES, FIELDS
from deepform_dagster_tests.lake.conftest import s3  # noqa: F401
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest
from deepform_dagster_tests.review.helpers import (
    BUNDLE,
    INVOICE,
    ORDER,
    Reviewer,
    hash_of,
    new_model,
    pdf_of,
    url_of,
    wait_for_count,
)


def drop(reviewer, data, status=200):
    return reviewer.post("/drop", {"pdf": (io.BytesIO(data), "dropped.pdf")}, status)


def test_the_queue_has_the_most_dollars_first_and_can_be_searched(ana):
    assert ana.listed() == [ORDER, INVOICE]
    assert ana.listed("q=KESTREL+482913") == [INVOICE]
    assert ana.listed("sponsor=bridges") == ana.listed("station=kxqw-tv") == [ORDER]
    assert ana.listed("show=all&kind=credit_memo") == ["bridges-kxqw-credit"]
    assert ana.listed("show=all&from=2020-10-19&to=2020-10-27") == [BUNDLE]
    assert ana.listed("q=%25") == ana.listed("q=o'brien") == ana.listed("page=9") == []
    assert "is not a date" in ana.open("/?from=soon", 400).text


def test_search_ignores_case_accents_spacing_and_punctuation(ana):
    ana.correct(url_of(ORDER), advertiser="Vote Vets\N{RIGHT SINGLE QUOTATION MARK} Peña Fund")
    for words in ("votevets", "vets' pena", "PEÑA %26 fund", "55150", "$55,150.00", "46,877.5"):
        assert ana.listed(f"q={words}") == [ORDER], words
    assert ana.listed("q=55151") == []


def test_documents_that_teach_a_layout_come_first_until_three_are_reviewed(lake):
    small = ["lunquist-kzqj-contract-scan", "lunquist-wqxz-contract", "lunquist-wqxz-rep-order"]
    small += ["bridges-kxqw-credit", "bridges-kxqw-invoice"]
    for number, file_id in enumerate(small):
        values = {"layout": "shared", "gross_amount": Decimal(100 - number), "net_amount": None}
        new_model(lake, file_id, **values, **doubt_columns([Doubt("missing_pages")]))
    for file_id in (ORDER, INVOICE):  # far more dollars, but fewer documents to teach
        new_model(lake, file_id, layout="a pair", **doubt_columns([Doubt("missing_pages")]))
    counting.count(lake)
    ana = Reviewer(create_app(), "ana")
    assert ana.listed() == [*small[:3], ORDER, INVOICE, *small[3:]]
    page = ana.open("/")
    assert "layout of 4 others in doubt" in page.select_one(".lesson").text
    url = page.select_one("[data-row]")["href"]
    for following in (small[1], small[2], ORDER):
        page = ana.accept(url)
        assert following in page.select_one(".source").text
        url = page.select_one("#fields")["action"]
    assert ana.listed() == [ORDER, INVOICE, *small[3:]]


def test_accepting_opens_the_next_even_if_the_amount_was_corrected(ana):
    first = ana.open("/").select_one("[data-row]")["href"]
    page = ana.correct(first, gross_amount="1", net_amount="1", accept="")
    assert INVOICE in page.select_one(".source").text
    page = ana.accept(page.select_one("#fields")["action"])
    assert "Nothing is left to review" in page.text


def test_skipping_visits_each_document_once_in_both_directions(ana):
    order = ana.listed("show=all")
    page = ana.open(ana.open("/?show=all").select_one("[data-row]")["href"])
    for key, file_ids in (("n", order[1:]), ("p", order[-2::-1])):
        for file_id in file_ids:
            page = ana.open(page.select_one(f"[data-key={key}]")["href"])
            assert page.select_one(".source").text.split()[0] == file_id


def test_an_empty_lake_then_new_files_and_failures_show_without_a_restart(
    home, tmp_path, monkeypatch
):
    is_seen, recount = threading.Event(), index.Index._recount
    monkeypatch.setattr(index.Index, "_recount", lambda *given: is_seen.wait() and recount(*given))
    monkeypatch.setattr(index, "PATIENCE", 10**6)
    app = create_app()
    ana, desk = Reviewer(app, "ana"), app.extensions["desk"]
    assert "The lake is empty" in ana.open("/").text
    (folder_with(tmp_path / "in", 1) / "broken.pdf").write_bytes(b"no PDF")
    ingest(desk.lake, tmp_path / "in")
    assert "Recounting" in ana.open("/").text and ana.client.get("/counting").json
    is_seen.set()
    wait_for_count(app)
    assert ana.client.get("/counting").json is False
    assert ana.listed("show=all") == ["order-1"]
    assert "broken" in ana.open("/?show=failed").select_one("table").text
    ana.correct(ana.open("/?show=all").select_one("[data-row]")["href"], station="KNEW")
    assert "The lake has changed" in ana.open("/").text  # but it was counted only just now


def test_a_restart_shows_corrections_made_since_the_last_count(ana):
    ana.accept(url_of(ORDER))
    assert Reviewer(create_app(), "ben").listed() == [INVOICE]


@pytest.mark.parametrize(
    ("field", "text", "value"),
    [
        ("gross_amount", " $1,250 ", Decimal(1250)),
        ("gross_amount", "(85.00)", Decimal(-85)),
        ("gross_amount", "\N{MINUS SIGN}$85", Decimal(-85)),
        ("gross_amount", "0", Decimal(0)),
        ("flight_to", "11/3/20", date(2020, 11, 3)),
        ("flight_to", "2020-11-03", date(2020, 11, 3)),
        ("gross_amount", "21 400.5", Decimal("21400.50")),
        ("gross_amount", "$85.00 CR", Decimal(-85)),
        ("station", "keci-tv / kcfw", "KECI+KCFW"),
        ("station", "WGOW AM", "WGOW-AM"),
        ("station", "WBKB11.2", "WBKB11.2"),
        ("contract_num", "\N{ZERO WIDTH SPACE}00123", "00123"),
        ("advertiser", "Jones\N{NO-BREAK SPACE} for\tMayor", "Jones for Mayor"),
        ("agency", " ", None),
    ],
)
def test_values_as_people_type_them(field, text, value):
    assert typed_value(field, text) == value


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("flight_to", "27/10/2020"),
        ("agency", "x" * 301),
        ("agency", "?"),
        ("station", "NOT A STATION"),
        *(("gross_amount", text) for text in ("12k", "214.005", "(85", "85)", "21,40", "1.234,5")),
    ],
)
def test_what_cannot_be_read_is_refused(field, text):
    with pytest.raises(DeepformError):
        typed_value(field, text)


def test_every_field_can_be_typed():
    samples = {"date": "1/2/2020"}
    assert all(typed_value(name, samples.get(FIELD_TYPES[name], "12")) for name in FIELDS)


def test_clicked_words_may_hold_more_than_the_value():
    flight = [marked_value(name, "10/01/20-10/07/20") for name in ("flight_from", "flight_to")]
    assert flight == [date(2020, 10, 1), date(2020, 10, 7)]
    assert marked_value("gross_amount", "Total:$1,200.00") == 1200
    assert marked_value("contract_num", "#4471") == "4471"


def test_a_refused_form_keeps_what_was_typed_and_saves_nothing(lake, ana):
    page = ana.correct(url_of(ORDER), 400, agency="Kept", flight_to="soon")
    assert "Flight end must be a date" in page.text
    assert page.select_one("#agency").text == "Kept"
    ana.correct(url_of(ORDER), 400, **{"place.station": "7 1 2 3 4"})
    page = ana.correct(
        url_of(ORDER), 400, gross_amount="214.005", **{"place.gross_amount": "1 1 2 3 4"}
    )
    assert "Gross must be dollars and cents" in page.text
    new_model(lake, ORDER, flight_to=date(2001, 1, 1))
    assert "cannot be before" in ana.correct(url_of(ORDER), 400, accept="").text
    assert not corrections.table(lake).read()


def test_a_typed_value_that_is_not_printed_is_pointed_out(ana):
    assert "not found" not in ana.correct(url_of(ORDER), gross_amount="46877.5").text
    page = ana.correct(url_of(ORDER), gross_amount="999,999,999,999.99")
    assert "not found on its pages" in page.select_one(".saved").text
    assert "$55,150.00 → $46,877.50" in ana.open("/history").text
    assert "$1,000,000,000,000" in ana.open("/").text


def test_two_servers_share_a_lake_in_s3(sample_lake, s3, tmp_path, monkeypatch):  # noqa: F811
    for path in filter(Path.is_file, (sample_lake / "lake").rglob("*")):
        s3.objects[f"bucket/{path.relative_to(sample_lake)}"] = path.read_bytes()
    monkeypatch.setenv("DEEPFORM_LAKE", "s3://bucket")
    ana, ben = Reviewer(create_app(), "ana"), Reviewer(create_app(), "ben")
    url, form = url_of(ORDER), ben.form(url_of(ORDER))
    ana.correct(url, gross_amount="51,000")
    assert "ana changed Gross" in ben.post(url, form | {"gross_amount": "52,000"}, 409).text
    page = ben.post(url, form | {"agency": "Ben's"})
    assert page.select_one("#gross_amount")["value"] == "$51,000.00"
    assert ana.form(url)["agency"] == "Ben's"
    assert ana.client.get(page.select_one(".sheet img")["src"]).mimetype == "image/png"
    s3.is_down = True
    assert "Cannot reach s3://bucket" in ana.open(url, 503).text


def test_a_sideways_scan_is_shown_upright_with_its_boxes_on_the_ink(lake, ana):
    before, made = lake_version(lake), filing(2)
    page = drop(ana, scan(made.pdf, rotation=90, skew=1.5))
    assert page.select_one("#contract_num")["value"] == made.label.values["contract_num"]
    png = ana.client.get(page.select_one(".sheet img")["src"]).data
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE)
    width, height = map(float, page.select_one(".sheet svg")["viewbox"].split()[2:])
    assert image.shape[1] / image.shape[0] == pytest.approx(width / height, abs=0.01)
    for box in page.select(".sheet")[0].select(".box"):
        x, y, w, h = (
            round(float(box[name]) * len(image) / height) for name in ("x", "y", "width", "height")
        )
        assert (image[y : y + h, x : x + w] < 128).mean() > 0.03
    ana.post(page.select_one("#fields")["action"], {"accept": ""}, 400)
    assert lake_version(lake) == before


def test_dropping_a_known_a_broken_and_an_oversized_file(app, ana):
    assert drop(ana, pdf_of(ORDER)).select("[name=accept]")
    assert "dropped.pdf could not be read" in drop(ana, b"no PDF", 400).text
    app.config["MAX_CONTENT_LENGTH"] = 1000
    assert "too large" in drop(ana, pdf_of(ORDER), 413).text


def test_text_stays_text(app, ana):
    text = '=1+1"><marquee>{{7*7}}'
    Reviewer(app, text).correct(url_of(BUNDLE), advertiser=text)
    for url in ("/?show=all", url_of(BUNDLE), "/history"):
        page = ana.open(url)
        assert text in page.text and not page.select("marquee")
    assert ",\"'=1+1" in ana.client.get("/corrections.csv").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "elsewhere.example"},
    ],
)
def test_another_site_can_neither_read_nor_write(lake, ana, headers):
    form = ana.form(url_of(ORDER)) | {"accept": ""}
    assert ana.client.post(url_of(ORDER), data=form, headers=headers).status_code in (400, 403)
    assert not corrections.table(lake).read()
    response = ana.client.get(url_of(ORDER), headers=headers)
    assert response.status_code in (400, 403) and "Bridges" not in response.text
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_only_the_lakes_files_are_served(ana):
    files = f"/files/{hash_of(ORDER)}"
    assert ana.client.get(f"{files}/pdf").data == pdf_of(ORDER)
    unknown = f"/files/{'0' * 64}"
    for url in (f"{unknown}/pdf", f"{unknown}/1", "/files/../format.json/pdf", "/static/../app.py"):
        ana.open(url, 404)
    for url in (f"{files}/0", f"{files}/page/2.png", "/report/count.json", "/sponsors/S0"):
        ana.open(url, 404)
