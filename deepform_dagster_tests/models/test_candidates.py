import pytest

from deepform_dagster.models.candidates import PAGE_CELLS, find_candidates
from deepform_dagster.models.cells import sheet_of
from deepform_dagster.models.lexicon import BIT, concepts_in
from deepform_dagster_tests.models.pages import page_of


def offered(text, value_type, **options):
    found = find_candidates([sheet_of(page_of(text, **options))], "contract")
    return {str(mention.value) for mention, _ in found.by_type.get(value_type, [])}


@pytest.mark.parametrize(
    ("text", "value_type", "value"),
    [
        ("Est/External # 792/ECR26836817", "identifier", "ECR26836817"),
        ("Invoice # 507337-1", "identifier", "507337-1"),
        ("Invoice # 507337-1", "identifier", "507337"),
        ("Order#0012345", "identifier", "0012345"),
        ("Dates: Feb13/20 - Feb14/20", "date", "2020-02-14"),
        ("Flight: Feb 1 - Feb 6, 2022", "date", "2022-02-01"),
        ("Agreement No. 22-2521", "identifier", "22-2521"),
        ("Gross Revenue     1935", "amount", "1935.00"),
        ("AGY 40364 OXBOW MEDIA", "name", "OXBOW MEDIA"),
        ("ADV.......... SAFER BRIDGES", "name", "SAFER BRIDGES"),
        ("Total ($76.50)", "amount", "-76.50"),
        ("Advertiser Safer Bridges PAC (133903)", "name", "Safer Bridges PAC"),
        ("Advertiser Safer Bridges PAC(1339:", "name", "Safer Bridges PAC"),
        ("ADV. NAME ISS/SAFER BRIDGES", "name", "ISS/SAFER BRIDGES"),
        ("Advertiser:Safer Bridges", "name", "Safer Bridges"),
        ("Agency: OXBOW MEDIA\n        SERVICES", "name", "OXBOW MEDIA SERVICES"),
        ("Station: EQXZ-TV JACKSONVILLE", "station", "EQXZ"),
        ("KQXZ+KZQJ Combo", "station", "KQXZ+KZQJ"),
        ("Station: KQXZ\nKQXZ-FM", "station", "KQXZ-FM"),
        ("Stations: KQXZ-FM, KZQJ-AM", "station", "KQXZ-FM+KZQJ-AM"),
        ("KQXZ-FM    $20.00\nKZQJ-FM    $30.00", "station", "KQXZ-FM+KZQJ-FM"),
        ("Syscodes:  5557,9819", "station", "5557+9819"),
        ("Gross Amount:   $1,325.00 cr", "amount", "-1325.00"),
        ("Advertiser Safer Bridges PAC 122842)", "name", "Safer Bridges PAC"),
        ("Deal #:  30513v1", "identifier", "30513"),
        ("Contract # 357", "identifier", "357"),
        ("Flight: Jul 04/12 - Jul 24/12", "date", "2012-07-04"),
        ("Quillery for Senate Proposal", "name", "Quillery for Senate"),
        ("Safer Bridges c/o Oxbow Media", "name", "Oxbow Media"),
        ("Product:  Est 8356 (2/17) - :60's", "product", "Est 8356 (2/17) - :60's"),
        ("CPE:  MBLM/MBLM/0121", "estimate", "0121"),
        ("Estimate #:  1", "estimate", "1"),
        ("Contract / Revision\n946582 / 2", "revision", "2"),
    ],
)
def test_a_value_is_offered_without_its_trimmings(text, value_type, value):
    assert value in offered(text, value_type)


def test_a_morning_program_gives_a_television_station_no_band():
    assert offered("Station: KQXZ\nKQXZ AM News", "station") == {"KQXZ"}


def test_a_typewriters_wide_spaces_do_not_break_a_name():
    assert "FRIENDS OF THE HARBOR" in offered("FRIENDS OF THE HARBOR", "name", pitch=7.5)


def test_a_count_of_spots_is_no_amount():
    assert offered("Total Spots     120", "amount") == set()


def test_a_blank_to_fill_in_does_not_part_a_value_from_its_caption():
    sheet = sheet_of(page_of("Sponsor:   ________   Safer Bridges"))
    assert [cell.text for cell in sheet.cells] == ["Sponsor:", "Safer Bridges"]


def test_a_phone_number_is_no_order_number():
    assert offered("Main: (712) 277-3554", "identifier") == set()


def test_a_caption_that_ocr_misspelt_still_counts():
    assert concepts_in("Advertieer", True)[0] == BIT["advertiser"]
    assert concepts_in("Prosperity", True)[0] == 0


def test_an_endless_page_gives_a_bounded_number_of_cells():
    rows = [f"{'x' * (row % 40 + 2)}{row:x}    Total ${row}.00" for row in range(5000)]
    found = find_candidates([sheet_of(page_of("\n".join(rows)))], "contract")
    assert len(found.cells) == PAGE_CELLS
    assert found.by_type["amount"][-1].mention.key == "4999.00"
