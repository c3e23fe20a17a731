"""Editing in Chromium: nothing that nobody chose is saved, and nothing typed is dropped."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from deepform_dagster.pipeline import corrections, release
from deepform_dagster.schema.doubts import Doubt, doubt_columns
from deepform_dagster_tests.review.helpers import (
    BUNDLE,
    INVOICE,
    ORDER,
    click,
    documents_of,
    new_model,
    press,
    recorded,
    url_of,
)


def open_order(page, query=""):
    """Waits for the runner-ups, which stray keys and clicks could take."""
    page.goto(url_of(ORDER) + query)
    expect(page.locator("#options button").nth(1)).to_be_visible()


def test_retyping_after_a_refusal_replaces_only_the_refused_value(page, lake):
    open_order(page)
    page.keyboard.press("Enter")
    page.keyboard.type("51,4OO")
    page.fill("#agency", "A Good Edit")
    press(page, "Enter")
    expect(page.locator(".field.refused")).to_contain_text("not “51,4OO”")
    expect(page.locator("#options button").nth(1)).to_be_visible()
    press(page, *"51400", "Enter")
    assert recorded(lake) == [
        ("correct", "gross_amount", "51400.00"),
        ("correct", "agency", "A Good Edit"),
    ]


def test_a_number_typed_outside_the_box_is_that_number_and_no_runner_up(page, lake):
    open_order(page)
    press(page, *"214000", "Enter")
    assert recorded(lake) == [("correct", "gross_amount", "214000.00")]


def hold_saves(page):
    """Keeps each save from reaching the server until the function that it returns is called."""
    held = []
    page.route(
        f"**{url_of(ORDER)}*",
        lambda route: held.append(route) if route.request.method == "POST" else route.continue_(),
    )

    def release_one():
        while not held:
            page.wait_for_timeout(20)
        with page.expect_navigation():
            held.pop(0).continue_()

    return release_one


def type_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.parametrize("first", ["51,4OO", "50000"])
def test_a_value_typed_while_a_save_is_answered_stays_whole(page, lake, first):
    open_order(page)
    answer = hold_saves(page)
    type_keys(page, "Enter", *first, "Enter", *"214")
    answer()
    type_keys(page, *"000", "Enter")
    answer()
    assert documents_of(lake, ORDER)[0]["gross_amount"] == 214_000


def test_saves_and_an_acceptance_wait_for_each_other(page, lake):
    open_order(page)
    answer = hold_saves(page)
    type_keys(page, *"60000", "Enter", "Enter", "Tab", *"51000", "Enter")
    page.click("[name=accept]")
    for _ in range(3):
        answer()
    expect(page.locator(".notice.accept")).to_be_visible()
    assert [row for row in recorded(lake) if row[0] != "accept"] == [
        ("correct", "gross_amount", "60000.00"),
        ("correct", "net_amount", "51000.00"),
    ]


def test_a_save_sent_before_a_clash_was_seen_does_not_overwrite(page, lake, ana):
    page.goto(url_of(ORDER) + "?field=station")
    ana.correct(url_of(ORDER), station="KANA")
    answer = hold_saves(page)
    type_keys(page, *"KBEN", "Enter", "Tab", *"777", "Enter")
    answer()
    page.click("[data-key=q]")
    expect(page.locator("#unsaved")).to_contain_text("Station, Contract number")
    assert recorded(lake) == [("correct", "station", "KANA")]


def test_an_edit_outlives_a_server_that_does_not_answer(page):
    open_order(page)
    page.route(f"**{url_of(ORDER)}*", lambda route: route.abort())
    type_keys(page, *"60000", "Enter")
    expect(page.locator("#messages")).to_contain_text("Nothing is saved")
    expect(page.locator("#gross_amount")).to_have_value("60000")


def test_a_word_typed_outside_the_box_is_text_and_no_commands(page, lake):
    page.clock.install()
    page.goto(url_of(ORDER) + "?field=agency&stake=55150.00")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)  # no pause falls within a word
    words = ["acme media", "a better ohio", "kxqw", "House Majority", "united", "wtlv", "jones"]
    for word in words:
        press(page, *word, "Enter")
    assert recorded(lake) == [("correct", "agency", word) for word in words]


def test_a_word_typed_on_a_list_undoes_nothing(page, lake):
    page.goto(url_of(ORDER))
    press(page, *"60000", "Enter")
    page.clock.install()
    page.goto("/history")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    type_keys(page, *"utah you")
    page.clock.resume()
    click(page, ".brand")
    assert len(recorded(lake)) == 1


def test_double_clicks_save_nothing_and_rows_stay_in_place(page, lake):
    open_order(page)
    rows = page.locator(".field")
    places = [row.bounding_box() for row in rows.all()]
    for name in ("net_amount", "advertiser", "station", "contract_num"):
        page.dblclick(f"#{name}")
        expect(page.locator(f"#{name}")).to_be_focused()
        assert [row.bounding_box() for row in rows.all()] == places
    expect(page.locator(".field.edited")).to_have_count(0)
    page.click("#net_amount")
    page.locator("#options button").first.dblclick()
    expect(page.locator(".field.edited")).to_have_count(1)
    assert recorded(lake) == []


def test_the_second_half_of_a_double_click_does_nothing_on_a_new_page(page, lake):
    open_order(page)
    for selector in (".sheet .box[data-field=net_amount]", "[name=accept]"):
        page.hover(selector, force=True)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
    press(page, "H")  # with an edit, this would ask first
    assert recorded(lake) == []


def test_tab_goes_to_the_next_field(page, lake):
    open_order(page)
    press(page, "Enter", *"21400", "Tab", *"18190", "Enter")
    press(page, "Tab", *"Max", "Tab", "Enter")
    assert recorded(lake) == [
        ("correct", "gross_amount", "21400.00"),
        ("correct", "net_amount", "18190.00"),
        ("correct", "advertiser", "Max"),
    ]


def test_an_attachments_correction_stays_out_of_the_contract_that_it_joins(page, lake):
    contract, _ = documents_of(lake, BUNDLE)
    page.goto(url_of(BUNDLE, 2) + "?field=advertiser")
    press(page, "Enter", *"Signer", "Enter")
    press(page, "s")
    page.uncheck("[name='start.2']")
    click(page, "text=Save and read again")
    expect(page.locator("#messages")).to_contain_text("set aside: Advertiser (Signer)")
    expect(page.locator("#advertiser")).to_have_value(contract["advertiser"])
    assert Decimal("3571.50") in release.build(lake).buys["ordered_amount"].to_pylist()
    press(page, "u")
    assert documents_of(lake, BUNDLE)[1]["advertiser"] == "Signer"


@pytest.mark.parametrize(
    "undo", [lambda page: click(page, ".saved button"), lambda p: press(p, "u")]
)
def test_undo_beside_a_message_undoes_that_change_and_not_another_tabs(page, lake, undo):
    for tab, file_id in ((page, ORDER), (page.context.new_page(), INVOICE)):
        tab.goto(url_of(file_id) + "?field=station")
        press(tab, "Enter", *"KNEW", "Enter")
    undo(page)
    assert [documents_of(lake, each)[0]["station"] for each in (ORDER, INVOICE)] == ["KXQW", "KNEW"]


def test_every_clash_is_shown_before_any_is_overwritten(page, lake, ana):
    open_order(page)
    ana.correct(url_of(ORDER), station="KANA", agency="Ana Media", contract_num="111")
    mine = {"station": "KBEN", "agency": "Ben Media", "contract_num": "222"}
    for name, text in mine.items():
        page.fill(f"#{name}", text)
    press(page, "Enter")
    for name, theirs in (("station", "KANA"), ("agency", "Ana Media"), ("contract_num", "111")):
        expect(page.locator(f"#{name}-problems")).to_contain_text(theirs)
        expect(page.locator(f"#{name}")).to_have_value(mine[name])
    assert len(recorded(lake)) == 3
    page.keyboard.press("Escape")  # keeps her station
    click(page, "#save")
    [row] = documents_of(lake, ORDER)
    assert [row[name] for name in mine] == ["KANA", "Ben Media", "222"]


def test_leaving_with_an_edit_asks_first(page, lake):
    open_order(page, "?stake=55150.00")
    page.fill("#agency", "Typed")
    for way_out in ("[data-key=n]", "[data-key=q]", "[data-key=s]", ".brand"):
        page.click(way_out)
        expect(page.locator("#unsaved")).to_contain_text("Agency")
        page.keyboard.press("Escape")
        expect(page.locator("#agency")).to_have_value("Typed")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    asked.value.dismiss()
    page.click("[data-key=n]")
    click(page, "text=Save and go on")
    expect(page.locator(".source")).to_contain_text(INVOICE)
    page.fill("#agency", "Unwanted")
    page.click("[data-key=q]")
    click(page, "text=Discard them")
    assert recorded(lake) == [("correct", "agency", "Typed")]


def test_a_new_name_keeps_the_edit_and_signs_the_very_next_click(page, lake):
    open_order(page)
    page.fill("#agency", "Typed")
    page.fill(".who input", "Zoë")
    click(page, "[name=accept]")
    assert ("correct", "agency", "Typed") in recorded(lake)
    assert set(corrections.table(lake).read()["reviewer"].to_pylist()) == {"Zoë"}


def test_impossible_values_are_refused_with_the_cause(page, lake):
    open_order(page)
    for name, text, cause in [
        ("flight_to", "1/1/2020", "cannot be before Flight start"),
        ("net_amount", "60,000", "cannot be more than Gross ($55,150.00)"),
        ("station", "NOT A STATION!!", "must be a call sign"),
        ("gross_amount", "214.005", "must be dollars and cents"),
        ("gross_amount", "(85", "must be dollars and cents"),
    ]:
        page.fill(f"#{name}", text)
        press(page, "Enter")
        expect(page.locator(f"#{name}-problems")).to_contain_text(cause)
        expect(page.locator(f"#{name}")).to_be_focused()
        page.keyboard.press("Escape")
    assert recorded(lake) == []


def test_confirming_a_value_or_a_blank_settles_its_doubt(page, lake):
    doubts = [Doubt("uncertain", "gross_amount"), Doubt("missing", "contract_num")]
    new_model(lake, ORDER, contract_num=None, **doubt_columns(doubts))
    page.goto(url_of(ORDER))
    press(page, "Enter", "Enter")
    expect(page.locator(".notice.unsure")).not_to_contain_text("Gross")
    page.click("label[for=contract_num]")
    press(page, "Escape", "x")
    assert recorded(lake) == [
        ("confirm", "gross_amount", "55150.00"),
        ("confirm", "contract_num", None),
    ]
    [row] = documents_of(lake, ORDER)
    assert (row["needs_review"], row["corrected_fields"]) == (False, None)
