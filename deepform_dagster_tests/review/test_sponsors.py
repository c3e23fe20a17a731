"""The views of spending on the review page, and merging and separating sponsors."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from deepform_dagster.pipeline import release
from deepform_dagster.review import counting
from deepform_dagster.review.index import Index
from deepform_dagster_tests.pipeline.helpers import publish
from deepform_dagster_tests.review.helpers import ORDER, click, press, url_of

CODED = "POL/Thea Lunquist/I/Senate"
LUNQUIST, BRIDGES, FENMERE = "lunquist-wqxz-contract", ORDER, "fenmere-wzjq-bundle"
SCAN = "lunquist-kzqj-contract-scan"  # the one that prints CODED


@pytest.fixture
def sponsor_of(app):
    """Counts again if need be, and gives the id of a file's sponsor."""
    index = app.extensions["desk"].index

    def find(file_id):
        index.refresh(is_urgent=True)
        sql = "SELECT sponsor_id FROM documents WHERE file_id = ? AND first_page = 1"
        return index.rows(sql, file_id)[0]["sponsor_id"]

    return find


def merge(reviewer, other, into):
    """Returns the form that undoes it."""
    page = reviewer.post(f"/sponsors/{into}/merge", {"other": other})
    return {"change_id": page.select_one(".saved button")["value"]}


def test_from_a_total_to_the_box_on_the_page_and_back_to_the_same_list(page, ana):
    ana.correct(url_of(ORDER), flight_from="1/3/2022", flight_to="1/9/2022")
    page.goto("/spending#view=sponsors")
    page.select_option("[name=year]", "2020")
    page.locator("tr", has_text="Lunquist").locator("td.amount a:has(data)").click()
    expect(page.locator("#buys")).to_be_visible()
    listed = page.url
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#documents del")).to_contain_text(["$6,700.00"])
    press(page, "j", "Enter")
    expect(page.locator(".sheet .box.active")).to_have_attribute("data-field", "gross_amount")
    press(page, "q")
    expect(page.locator("#documents")).to_be_visible()
    page.keyboard.press("q")
    expect(page.locator("#buys")).to_be_visible()
    assert page.url == listed and "year=2020" in listed


def test_a_correction_changes_the_total(page, ana):
    ana.correct(url_of(ORDER), flight_to="1/3/2021", gross_amount="1,000,000")
    page.goto("/spending#q=bridges&view=buys&part=ordered")
    expect(page.locator("#buys h2")).to_have_text("$1,000,000.00 ordered in 1 buy")


def test_undoing_the_first_of_two_merges_in_history_frees_its_sponsor(page, lake, sponsor_of):
    for words in ("safer bridges", "fenmere"):
        page.goto(f"/spending#sponsor={sponsor_of(LUNQUIST)}")
        click(page, "a:text('Merge or separate')")
        page.fill("[name=other][type=search]", words)
        press(page, "Enter")
        click(page, "text=Merge in")
    assert sponsor_of(LUNQUIST) == sponsor_of(BRIDGES) == sponsor_of(FENMERE)
    page.goto("/history")
    click(page, "tr:last-child button")
    expect(page.locator("#messages")).to_have_text("Undone.")
    assert sponsor_of(LUNQUIST) == sponsor_of(FENMERE) != sponsor_of(BRIDGES)
    ordered = release.build(lake).buys.group_by("sponsor").aggregate([("ordered_amount", "sum")])
    assert Decimal(55150) in ordered["ordered_amount_sum"].to_pylist()


def test_the_undo_button_outlives_the_reload_that_brings_new_totals(page, sponsor_of, monkeypatch):
    page.goto(f"/sponsors/{sponsor_of(LUNQUIST)}?other=fenmere")
    with monkeypatch.context() as patch:
        patch.setattr(Index, "is_counting", True)
        click(page, "text=Merge in")
        expect(page.locator("main > .notice")).to_contain_text("still being counted")
    expect(page.locator("#counting")).to_have_count(0)
    click(page, ".saved button")
    assert sponsor_of(LUNQUIST) != sponsor_of(FENMERE)


def test_a_sponsor_that_went_along_with_a_later_merge_goes_back_and_returns(ana, sponsor_of):
    undo = merge(ana, sponsor_of(BRIDGES), into=sponsor_of(FENMERE))
    merge(ana, sponsor_of(FENMERE), into=sponsor_of(LUNQUIST))
    page = ana.post("/undo", undo)
    assert sponsor_of(LUNQUIST) == sponsor_of(FENMERE) != sponsor_of(BRIDGES)
    ana.post("/undo", {"change_id": page.select_one(".undone [name=change_id]")["value"]})
    assert sponsor_of(LUNQUIST) == sponsor_of(BRIDGES)


def test_an_undo_that_a_later_choice_overrules_says_so(ana, sponsor_of):
    undo = merge(ana, sponsor_of(LUNQUIST), into=sponsor_of(BRIDGES))
    ana.post(f"/sponsors/{sponsor_of(SCAN)}/separate", {"spelling": CODED, "name": "Apart"})
    assert f"keeps “{CODED}” with Apart" in ana.post("/undo", undo).text


def test_separate_and_merge_again_as_suggested_before_a_namesake(ana, sponsor_of):
    ana.correct(url_of(ORDER), advertiser="Robert Lunquist for Senate")
    ana.correct(url_of(FENMERE), advertiser="Thea Fenmere for Senate")  # a stranger
    url = f"/sponsors/{sponsor_of(LUNQUIST)}"
    ana.post(f"{url}/separate", {"name": ""}, 400)
    ana.post(f"{url}/separate", {"spelling": CODED, "name": ana.open(url).h1.text.upper()}, 400)
    ana.post(f"{url}/separate", {"spelling": CODED, "name": "Another Lunquist"})
    assert sponsor_of(SCAN) != sponsor_of(LUNQUIST)
    offered, *rest = ana.open(f"/sponsors/{sponsor_of(LUNQUIST)}").select("button[name=other]")
    assert [button["value"] for button in rest] == [sponsor_of(ORDER)]
    ana.post(offered.parent["action"], {"other": offered["value"]})
    assert sponsor_of(SCAN) == sponsor_of(LUNQUIST)


def test_a_spelling_that_namesakes_share_is_not_moved(app, ana, sponsor_of):
    bridges, lunquist = sponsor_of(BRIDGES), sponsor_of(LUNQUIST)
    namesake = "INSERT INTO spellings VALUES ('S0', 'Lunquist (ME)', ?, 1)"
    app.extensions["desk"].index.rows(namesake, CODED)
    refusal = ana.post(f"/sponsors/{bridges}/merge", {"other": lunquist}, 400)
    assert f"sponsors print “{CODED}”" in refusal.text
    merge(ana, bridges, into=lunquist)
    assert sponsor_of(BRIDGES) == sponsor_of(SCAN)


def test_a_merge_takes_along_one_that_has_not_been_counted_yet(app, ana, sponsor_of, monkeypatch):
    first, second, third = map(sponsor_of, (LUNQUIST, BRIDGES, FENMERE))
    with monkeypatch.context() as patch:
        patch.setattr(app.extensions["desk"].index, "refresh", lambda is_urgent: None)
        merge(ana, third, into=second)
        merge(ana, second, into=first)
    assert sponsor_of(LUNQUIST) == sponsor_of(BRIDGES) == sponsor_of(FENMERE)


def test_an_up_to_date_release_is_read_instead_of_built(lake, ana, monkeypatch):
    ana.correct(url_of(ORDER), flight_to="1/2/2022")
    publish(lake)
    with monkeypatch.context() as patch:
        patch.setattr(counting, "_published", lambda lake: None)
        counting.count(lake)
    built = (counting.report_folder() / "core.js").read_bytes()
    monkeypatch.delattr(release, "build")
    counting.count(lake)
    assert (counting.report_folder() / "core.js").read_bytes() == built
