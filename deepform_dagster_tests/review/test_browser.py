"""`deepform review` in headless Chromium."""

import csv
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from deepform_dagster.cli import app as cli
from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline.training import training_examples
from deepform_dagster.review import paging, queue
from deepform_dagster_tests.browser import tab
from deepform_dagster_tests.orchestration.conftest import (  # noqa: F401
    empty_mlflow_database,
    registry,
)
from deepform_dagster_tests.pipeline.helpers import filing
from deepform_dagster_tests.review.helpers import (
    BUNDLE,
    INVOICE,
    ORDER,
    click,
    hash_of,
    press,
    url_of,
)

DEEPFORM = Path(sys.executable).with_name("deepform")


@contextmanager
def served(browser):
    command = [DEEPFORM, "review", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0]
            with tab(browser, url) as page:
                yield page
        finally:
            server.kill()


def test_a_correction_reaches_the_release_and_the_training_labels(browser, lake, home, request):
    with served(browser) as page:
        page.goto("/")
        expect(page.locator("#counting")).to_have_count(0)  # or the page would reload by itself
        press(page, "j", "Enter")
        expect(page.locator(".field.active")).to_contain_text("Gross")
        page.keyboard.press("Enter")
        page.keyboard.type("54,000")
        press(page, "Enter")
        expect(page.locator("#gross_amount")).to_have_value("$54,000.00")
        press(page, "a")
        expect(page.locator(".source")).to_contain_text(INVOICE)

    # Only now, or the server could open the registry while it is being copied into place.
    request.getfixturevalue("registry")
    subprocess.run([DEEPFORM, "run"], check=True)

    def released(name):
        with (home / f"release/2020/{name}.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    [row] = [row for row in released("documents") if row["file_id"] == ORDER]
    marks = [row[name] for name in ("gross_amount", "corrected_fields", "needs_review")]
    assert marks == ["54000.00", "gross_amount", "false"]
    [buy] = [buy for buy in released("buys") if buy["buy_id"] == row["buy_id"]]
    assert buy["ordered_amount"] == "54000.00"
    [example] = training_examples(lake)
    assert example.sha256 == hash_of(ORDER)
    assert example.label.values["gross_amount"] == Decimal("54000.00")


def test_every_other_way_to_correct(page, tmp_path):
    page.goto(url_of(ORDER))
    gross = page.locator("#gross_amount")
    page.keyboard.press("j")
    runner_up = page.locator("#options span").first.inner_text()
    press(page, "1", "Enter")
    expect(page.locator("#net_amount")).to_have_value(runner_up)
    press(page, "u")
    expect(page.locator("#net_amount")).to_have_value("$46,877.50")

    net = page.locator(".sheet .box[data-field=net_amount]")
    net.scroll_into_view_if_needed()
    net.click(force=True)
    expect(page.locator(".picked")).to_have_count(1)
    press(page, "Enter")
    expect(gross).to_have_value("$46,877.50")

    page.mouse.move(0, 0)  # off the sheet, where it would draw and erase a pointer of its own
    page.goto(f"{url_of(ORDER)}?field=advertiser")
    page.keyboard.press("w")
    expect(page.locator(".pointer")).to_have_count(1)
    press(page, "ArrowRight", "ArrowRight", " ", "ArrowRight", " ", "Enter")
    expect(page.locator("#advertiser")).to_have_value("Safer Bridges")
    press(page, "j", "x")
    expect(page.locator("#station")).to_have_value("")

    page.goto(url_of(BUNDLE))
    press(page, "s")
    expect(page.locator("[name='kind.1']")).to_be_focused()
    press(page, "r", "ArrowUp", "ArrowDown", "j", " ", "Enter")
    expect(page.locator(".about .tag")).to_have_text("Rep order, pages 1\N{EN DASH}2")

    (tmp_path / "new.pdf").write_bytes(filing(1).pdf)
    page.set_input_files("#pdf", tmp_path / "new.pdf")
    expect(page.locator("#contract_num")).to_have_value(filing(1).label.values["contract_num"])

    page.route("**/runner-ups", lambda route: route.fulfill(status=503))
    page.goto(url_of(ORDER))
    expect(page.locator("#messages")).to_contain_text("could not be loaded")


def test_back_returns_to_an_accepted_document(page):
    page.goto("/")
    press(page, "j", "Enter")
    press(page, "a")
    expect(page.locator(".source")).to_contain_text(INVOICE)
    press(page, "p")
    expect(page.locator(".source")).to_contain_text(ORDER)
    expect(page.locator(".notice.accept")).to_be_visible()


def test_q_returns_to_the_same_page_of_the_same_list(page, monkeypatch):
    for module in (paging, queue):
        monkeypatch.setattr(module, "PAGE_ROWS", 2)
    page.goto("/?show=all&q=lunquist")
    press(page, "]")
    listed = page.url
    press(page, "j", "Enter")
    press(page, "n")
    press(page, "q")
    assert page.url == listed and "page=2" in listed


def test_a_page_of_the_split_view_can_be_enlarged(page):
    page.goto(f"{url_of(BUNDLE)}/split")
    large = page.locator("#enlarged img")
    page.locator(".thumbnail").nth(1).click()
    expect(large).to_have_attribute("src", re.compile("/page/2.png"))
    assert large.bounding_box()["width"] > 1000
    page.keyboard.press("Escape")
    expect(large).to_be_hidden()
    page.focus("[name='kind.1']")
    page.keyboard.press("z")
    expect(large).to_have_attribute("alt", "Page 1")
    large.click()
    click(page, "text=Cancel")


def test_a_long_name_is_shown_whole(page, ana):
    ana.correct(url_of(ORDER), advertiser="Neighbors and Friends for Safer Bridges " * 4)
    page.goto(url_of(ORDER))
    assert page.locator("#advertiser").evaluate(
        "box => box.scrollHeight <= box.clientHeight + 1 && box.scrollWidth <= box.clientWidth"
    )


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(DeepformError, match="use"):
        port = str(taken.getsockname()[1])
        CliRunner().invoke(cli, ["review", "--port", port], catch_exceptions=False)
