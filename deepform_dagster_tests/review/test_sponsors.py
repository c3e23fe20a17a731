"""The drill-down, and merging and separating sponsors."""

from deepform_dagster.pipeline import release
from deepform_dagster_tests.pipeline.helpers import publish
from deepform_dagster_tests.review.helpers import ORDER, url_of

LUNQUIST, BRIDGES = "Thea Lunquist for Senate", "Neighbors for Safer Bridges"
CODED = "POL/Thea Lunquist/I/Senate"


def totals(reviewer):
    """Each sponsor's address and ordered dollars."""
    rows = [row for row in reviewer.open("/sponsors").select("tr") if row.a]
    return {row.a.text: (row.a["href"], row.b.text) for row in rows}


def test_from_a_total_to_the_box_on_the_page(ana):
    url, ordered = totals(ana)[LUNQUIST]
    assert ordered == "$7,463"
    buy = ana.open(ana.open(url).select_one("td [data-row]")["href"])
    counted, superseded = (table.text for table in buy.select("table"))
    assert "lunquist-wqxz-contract-revised" in counted and "$6,700.00" in superseded
    document = ana.open(buy.select_one("[data-row]")["href"])
    assert document.select_one("#fields")["data-active"] == "gross_amount"
    assert document.select(".box[data-field=gross_amount]")


def test_a_sponsor_is_found_by_the_words_of_any_spelling(ana):
    def found(words):
        return [link.text for link in ana.open(f"/sponsors?q={words}").select("[data-row]")]

    assert found("LUNQUIST+thea") == found("pol/thea") == [LUNQUIST]
    assert found("lunquist+bridges") == found("%25") == []


def test_a_correction_changes_the_total(ana):
    ana.correct(url_of(ORDER), gross_amount="1,000", net_amount="")
    assert totals(ana)[BRIDGES][1] == "$1,000"


def test_merge_and_undo(lake, ana):
    before = totals(ana)
    ana.post(f"{before[LUNQUIST][0]}/merge", {"other": before[BRIDGES][0].split("/")[-1]})
    after = totals(ana)
    assert BRIDGES not in after and after[LUNQUIST][1] == "$62,613"
    assert BRIDGES not in release.build(lake).buys["sponsor"].to_pylist()
    ana.post("/undo")
    assert totals(ana) == before


def test_separate_and_merge_again(ana):
    url = totals(ana)[LUNQUIST][0]
    ana.post(f"{url}/separate", {"name": ""}, 400)
    ana.post(f"{url}/separate", {"spelling": CODED, "name": LUNQUIST.upper()}, 400)
    ana.post(f"{url}/separate", {"spelling": CODED, "name": "Another Lunquist"})
    apart = totals(ana)
    assert (apart[LUNQUIST][1], apart["Another Lunquist"][1]) == ("$7,060", "$403")
    offered = ana.open(apart[LUNQUIST][0]).select_one("button[name=other]")
    ana.post(offered.parent["action"], {"other": offered["value"]})
    assert totals(ana)[LUNQUIST][1] == "$7,463"


def test_a_merge_takes_along_one_that_has_not_been_counted_yet(app, ana, monkeypatch):
    urls = {name: url for name, (url, _) in totals(ana).items()}
    [third] = urls.keys() - {LUNQUIST, BRIDGES}
    with monkeypatch.context() as patch:
        patch.setattr(app.extensions["desk"].index, "refresh", lambda is_urgent: None)
        for kept, other in ((BRIDGES, third), (LUNQUIST, BRIDGES)):
            ana.post(f"{urls[kept]}/merge", {"other": urls[other].split("/")[-1]})
    assert list(totals(ana)) == [LUNQUIST]


def test_an_up_to_date_release_is_read_instead_of_built(lake, ana, monkeypatch):
    built = totals(ana)
    ana.correct(url_of(ORDER), flight_to="1/2/2022")
    publish(lake)
    monkeypatch.delattr(release, "build")
    assert totals(ana) == built
    assert BRIDGES in ana.open("/sponsors?year=2022").text
    assert BRIDGES not in ana.open("/sponsors?year=2020").text
