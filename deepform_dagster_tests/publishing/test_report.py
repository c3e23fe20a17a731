"""The report in Chromium, opened from disk, against the tables beside it."""

import csv
import random
import shutil
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlencode

import duckdb
import pytest
from playwright.sync_api import expect

from deepform_dagster.ledger import build
from deepform_dagster.publishing.release import write_release
from deepform_dagster.publishing.report import parts
from deepform_dagster.schema.documents import LINE_ITEMS
from deepform_dagster.schema.sponsors import SIDES
from deepform_dagster_tests.browser import browser, tab  # noqa: F401
from deepform_dagster_tests.ledger.papers import contract, invoice, ledger_of, october, tables_of

HOSTILE = '=HYPERLINK("x")<img src=x onerror=alert(1)>'
QUILL, GROUP = "Ada Quill for Senate", "Vote Vets\N{RIGHT SINGLE QUOTATION MARK} Action"
SIDES_OF = {
    QUILL: {"sponsor_type": "candidate", "party": "DEM", "race": "NC Senate"},
    "Bo Marsh for Senate": {"sponsor_type": "candidate", "party": "REP", "race": "NC Senate"},
    "Cy Peña for Governor": {"sponsor_type": "candidate", "party": "LIB", "race": "IA Governor"},
    GROUP: {"sponsor_type": "outside_group"},
    None: {},
}
PLACES = [
    {"call_sign": "WAAA", "facility_id": "1", "market": "Charlotte", "state": "NC"},
    {"call_sign": "WBBB", "facility_id": "2", "market": "Charlotte", "state": "SC"},
    {"call_sign": "KCCC", "facility_id": "3", "market": "Sioux City", "state": "IA"},
]
PDF_URL = "https://files.fcc.gov/download/abc.pdf"


def papers():
    rng = random.Random(0)
    for number in range(70):
        place, start = rng.choice(PLACES), date(2020, 8, 3) + timedelta(rng.randrange(80))
        buy = place | {
            "station": place["call_sign"],
            "service": "TV",
            "contract_num": str(600_000 + number),
            "advertiser": rng.choice(list(SIDES_OF)),
            "flight_from": start,
            "flight_to": start + timedelta(rng.randrange(25)),
            "needs_review": rng.random() < 0.2,
            "uploaded_at": datetime(2020, 7, 1 + number % 28, 12, tzinfo=UTC),
        }
        amount = Decimal(rng.randrange(10**10)) / 100
        yield contract(amount, **buy)
        if rng.random() < 0.4:
            yield invoice(amount - 7, f"{buy['contract_num']}-1", **buy)
    here = PLACES[2] | {"station": "KCCC", "service": "TV", "folder_year": 2020}
    for name, number, rate in ((QUILL, "700001", 75), (GROUP, "700002", 750)):
        lines = [(october(6), october(6), rate)]
        yield contract(rate, advertiser=name, contract_num=number, lines=lines, **here)
    yield contract(123, contract_num="700003", source=PDF_URL, **here)
    yield contract(70, contract_num="0042", advertiser=HOSTILE, source="/pdfs/a #1.pdf", **here)
    yield contract(9, contract_num="700004", flight_from=None, flight_to=None, **here)
    misread = {"flight_from": date(2002, 1, 7), "flight_to": date(2002, 1, 8)}
    yield contract(11, contract_num="700005", **here | misread)


def given_sides(buys, *_):
    return SIDES.from_rows(SIDES_OF.get(each, {}) for each in buys["sponsor_id"].to_pylist())


def publish(folder, rows):
    lines = tables_of(rows)[1]
    spot = {"program": "Late News", "spots": 1, "length_seconds": 30}
    lines = LINE_ITEMS.from_rows(row | spot | {"rate": row["amount"]} for row in lines.to_pylist())
    ledger = ledger_of(*rows)
    write_release(ledger.of_year("2020"), lambda: [lines], "2020", folder, date(2020, 11, 3))


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a release")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "BUYS_PER_PART", 20)
        patch.setattr(build, "describe_buys", given_sides)
        publish(folder, list(papers()))
    return folder


@pytest.fixture(scope="module")
def sql(release):
    with duckdb.connect() as database:
        for path in release.glob("*.parquet"):
            database.read_parquet(str(path)).create_view(path.stem)
        yield lambda query: database.sql(query).fetchall()


@pytest.fixture
def page(browser, release):  # noqa: F811
    with tab(browser, release.as_uri() + "/") as opened:
        yield opened


def wait(page):
    page.wait_for_function("() => window.report?.dataset.shown === location.hash")


def show(page, /, **view):
    page.goto(f"report.html#{urlencode(view)}")
    wait(page)


def follow(page, link):
    link.click()
    wait(page)


def amount(locator):
    return Decimal(locator.locator("data").first.get_attribute("value"))


def downloaded(page, name):
    with page.expect_download() as download:
        page.click(f"#{name} button")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("view", "where"),
    [
        ({}, "true"),
        ({"state": "NC", "party": "DEM"}, "state = 'NC' AND party = 'DEM'"),
        (
            {"market": "Charlotte", "type": "candidate"},
            "market = 'Charlotte' AND sponsor_type = 'candidate'",
        ),
        ({"race": "NC Senate", "service": "TV"}, "race = 'NC Senate'"),
        ({"party": "none"}, "party IS NULL"),
        ({"party": "other"}, "party = 'LIB'"),
        ({"from": "2020-09-09", "to": "2020-10-05"}, "week BETWEEN '2020-09-07' AND '2020-10-05'"),
        ({"q": "votevets' iowa"}, "sponsor_id LIKE 'Vote%' AND state = 'IA'"),
        ({"q": "nc marsh"}, "sponsor_id LIKE 'Bo%'"),
        ({"q": "sc"}, "state = 'SC'"),
        ({"q": "io"}, "state = 'IA'"),  # and not every sponsor with Action in its name
        ({"q": "PENA"}, "sponsor_id LIKE '%Peña%'"),
    ],
)
def test_figures_equal_the_tables_to_the_cent(page, sql, view, where):
    show(page, **view)
    sums = "sum(amount), sum(estimated_amount), sum(needs_review_amount)"
    [(total, estimated, _)] = sql(f"SELECT {sums} FROM spending WHERE {where}")
    assert (amount(page.locator(".total")), amount(page.locator("li.estimated"))) == (
        total,
        estimated,
    )
    names = {"weeks": "week", "sponsors": "sponsor_id"}
    names |= {"stations": "station"} if "market" in view else {"markets": "market"}
    for name, key in (names if "race" in view else names | {"races": "race"}).items():
        rows = sql(
            f"SELECT coalesce({key}::TEXT, ''), {sums} FROM spending WHERE {where} GROUP BY 1"
        )
        columns = ("amount", "estimated_amount", "needs_review_amount")
        shown = {
            row[key].removeprefix("'"): [Decimal(row[each]) for each in columns]
            for row in downloaded(page, name)
        }
        assert shown == {value: [each or 0 for each in amounts] for value, *amounts in rows}


def test_every_figure_leads_to_buys_whose_shares_add_up_to_it(page):
    show(page, q="sioux")
    page.click("#weeks summary")
    expect(page.locator("#weeks table")).to_be_visible()
    figures = page.eval_on_selector_all(
        "a:has(> data)", "links => links.map((link) => [link.hash, link.firstChild.value])"
    )
    assert len(figures) > 40
    for address, value in figures:
        page.evaluate("address => { location.hash = address }", address)
        wait(page)
        shares = page.eval_on_selector_all("td data", "cells => cells.map((cell) => cell.value)")
        assert sum(map(Decimal, shares)) == Decimal(value), address


def test_the_chart_draws_old_and_undated_dollars_too_and_a_bar_opens_its_week(page, sql):
    show(page)
    drawn = page.evaluate("sum(chart.data.datasets.slice(0, -1).flatMap((each) => each.data))")
    assert Decimal(drawn) / 100 == amount(page.locator(".total"))
    assert amount(page.locator(".undated")) == 9
    labels = page.evaluate("chart.scales.x.ticks.map((tick) => tick.label.join(' '))")
    assert (labels[0], labels[-1]) == ("Jan 7 2002", "No dates")
    assert page.evaluate("chart.data.labels.length") < 25
    follow(page, page.locator("canvas"))
    expect(page.locator(".chips")).to_contain_text("Week of")
    week = page.url.rpartition("week=")[2][:10]
    assert sql(f"SELECT sum(amount) FROM spending WHERE week = '{week}'") == [
        (amount(page.locator("#buys h2")),)
    ]


def test_from_a_market_to_the_filing_by_keyboard(page):
    def choose(link):
        link.focus()
        page.keyboard.press("Enter")
        wait(page)

    show(page)
    choose(page.get_by_role("link", name="Sioux City"))
    expect(page.locator(".content")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # the total
    wait(page)
    choose(page.locator("tr", has_text="Order 700003").get_by_role("link"))
    page.reload()  # the address alone gives the same view
    link = page.get_by_role("link", name="PDF at the FCC")
    expect(link).to_have_attribute("href", f"{PDF_URL}#page=1")
    choose(page.get_by_role("link", name="Back to the list"))
    expect(page.locator("[name=market]")).to_have_value("Sioux City")
    expect(page.locator("tr", has_text="Order 700003").get_by_role("link")).to_be_focused()


def test_search_finds_a_buy_by_its_amount(page):
    for words in ("$750", "750.00"):
        show(page, view="buys", q=words)
        expect(page.locator("#buys tbody tr")).to_contain_text(["Order 700002"])
        assert amount(page.locator("#buys h2")) == 750


def test_changes_can_be_narrowed_by_typing_a_day_and_choosing_a_kind(page, sql):
    show(page, view="changes", since="2020-07-01")
    page.locator("[name=since]").press_sequentially("0715", delay=150)
    page.select_option("[name=change]", "Invoiced")
    wait(page)
    assert page.url.endswith("since=2020-07-15&change=invoiced")
    wanted = "SELECT buy_id FROM changes WHERE changed_on >= '2020-07-15' AND change = 'invoiced'"
    shown = [(row["buy_id"],) for row in downloaded(page, "changes")]
    assert sorted(shown) == sorted(sql(wanted)) != []


def test_filters_go_into_the_address_and_back(page):
    show(page, view="buys")
    page.select_option("[name=state]", "Iowa")
    page.locator("[name=q]").press_sequentially("70000")
    expect(page.locator("#buys tbody tr")).to_have_count(5)
    assert page.url.endswith("#view=buys&state=IA&q=70000")
    assert page.locator("[name=market] option").all_inner_texts() == ["All", "Sioux City"]
    page.go_back()
    expect(page.locator("[name=q]")).to_have_value("")


def test_a_long_list_has_pages_and_downloads_whole(page, sql):
    show(page, view="buys")
    follow(page, page.get_by_role("link", name="Next"))
    expect(page.locator(".pager")).to_contain_text("51\N{EN DASH}76 of 76")
    shares = {row["buy_id"]: Decimal(row["share"]) for row in downloaded(page, "buys")}
    assert shares == dict(sql("SELECT buy_id, amount FROM buys"))


def test_rates_changes_and_coverage(page, sql):
    show(page, view="rates", q="kccc late news")
    expect(page.locator("#rates tbody tr")).to_have_text(
        "Late News KCCC Sioux City $75 1 spot $750 1 spot 10.0\N{MULTIPLICATION SIGN}",
        use_inner_text=True,
    )
    follow(page, page.get_by_role("link", name="$750"))
    expect(page.locator("#buys tbody tr")).to_contain_text("1 spot at $750 for 30 seconds")

    show(page, view="changes", state="NC", since="2020-07-20")
    shown = [(row["buy_id"], Decimal(row["amount_after"])) for row in downloaded(page, "changes")]
    wanted = (
        "SELECT buy_id, amount_after FROM changes WHERE state = 'NC' AND changed_on >= '2020-07-20'"
    )
    assert sorted(shown) == sorted(sql(wanted)) != []

    show(page, view="stations")
    rows = [
        (r["station"], Decimal(r["amount"]), int(r["files_read"]))
        for r in downloaded(page, "stations")
    ]
    assert rows == sql("SELECT call_sign, amount, files_read FROM stations ORDER BY amount DESC")


def test_text_from_a_filing_stays_text(page):
    show(page, view="buys", q="0042 hyperlink")
    [row] = downloaded(page, "buys")
    assert (row["sponsor"][:2], row["contract_num"]) == ("'=", "0042")
    follow(page, page.locator("[data-row]"))
    expect(page.locator(".profile")).to_contain_text("<img", ignore_case=True)
    assert not page.locator("img").count()
    link = page.get_by_role("link", name="PDF on this computer")
    expect(link).to_have_attribute("href", "file:///pdfs/a%20%231.pdf#page=1")


@pytest.mark.parametrize("view", ["", "sponsors", "buys", "changes", "rates", "stations"])
def test_each_view_fits_a_phone(page, view):
    page.set_viewport_size({"width": 360, "height": 740})
    show(page, view=view)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_bad_address_says_what_is_wrong(page):
    for view, cause in [
        ({"from": "soon"}, "“soon” in the address is not a date"),
        ({"buy": "gone"}, "There is no such buy"),
        ({"state": "constructor", "view": "nothing", "page": "x"}, "No buy matches"),
    ]:
        show(page, **view)
        expect(page.locator(".content")).to_contain_text(cause)


def test_missing_references_and_a_part_of_another_release_are_named(page, release, tmp_path):
    publish(tmp_path, [contract(5)])
    shutil.copy(release / "report/labels.js", tmp_path / "report")
    with tab(page.context.browser, tmp_path.as_uri() + "/") as other:
        show(other)
        for words in ("November 3, 2020", "deepform stations", "deepform fec", "have been updated"):
            expect(other.locator("main")).to_contain_text(words)


def test_a_market_is_spelled_out(page, tmp_path):
    place = {"station": "KDDD", "call_sign": "KDDD", "market": "Sacramnto-Stkton-Modesto"}
    publish(tmp_path, [contract(5, state="CA", **place)])
    with tab(page.context.browser, tmp_path.as_uri() + "/") as other:
        show(other, view="markets", q="stockton")
        expect(other.locator(".content")).to_contain_text("Sacramento-Stockton-Modesto")
