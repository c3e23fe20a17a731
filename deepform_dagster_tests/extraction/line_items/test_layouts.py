"""Kinds of schedule that the corpus lacks: where the dates, counts and prices can stand."""

import pytest

from .typewriter import brief, column, typed_rows

OCTOBER = ("2020-10-05", "2020-10-25")
TWO_WEEKS = ["10/05-10/09 4x100", "10/12-10/16 3x100"]
SAME_TWO_WEEKS = {
    "week headings": """
Program  Days  Spots  Rate     Total
Week of 10/5/20
News     M-F   4      $100.00  $400.00
Week of 10/12/20
News     M-F   3      $100.00  $300.00
""",
    "a table for each week": """
Week 1: 10/5/20 - 10/11/20
Program  Days  Spots  Rate     Total
News     M-F   4      $100.00  $400.00
Week 2: 10/12/20 - 10/18/20
Program  Days  Spots  Rate     Total
News     M-F   3      $100.00  $300.00
""",
    "dates above the prices": """
Line 1  Mon 10/05/20 thru Fri 10/09/20  News  :30
        4 spots @ $100.00 = $400.00
Line 2  Mon 10/12/20 thru Fri 10/16/20  News  :30
        3 spots @ $100.00 = $300.00
""",
    "dates below the prices": """
Line  Program              Spots  Rate     Total
1     News                 4      $100.00  $400.00
      10/05/20 - 10/09/20
2     News                 3      $100.00  $300.00
      10/12/20 - 10/16/20
""",
    "end date wrapped": """
Program  Dates      Spots  Rate     Total
News     10/05/20-  4      $100.00  $400.00
         10/09/20
News     10/12/20   3      $100.00  $300.00
         10/16/20
""",
    "year given once": """
Program  Dates            Spots  Rate     Total
News     10/5-10/9/20     4      $100.00  $400.00
News     Oct 12-16, 2020  3      $100.00  $300.00
""",
    "no year": """
Program  Dates        Spots  Rate
News     OCT05-OCT09  4x     $100.00
News     10/12-10/16  3x     $100.00
""",
    "month given once": """
Program  Dates      Spots  Rate
News     10/5-9     4      $100.00
News     Oct 12-16  3      $100.00
""",
    "week ending": """
Program  Week Ending  Days  Spots  Rate     Total
News     10/11/20     M-F   4      $100.00  $400.00
News     10/18/20     M-F   3      $100.00  $300.00
""",
    "grid of Sundays": """
Program  Days  Time   Rate     10/11  10/18  Spots
News     M-F   6a-7a  $100.00  4      3      7
""",
    "grid with months over days": """
Program  Days  Time   Rate     OCT  OCT  Spots
                               05   12
News     M-F   6a-7a  $100.00  4    3    7
""",
    "spreadsheet grid whose Total is a count": """
Program  Days  Time   Rate     5-Oct  12-Oct  Total
News     M-F   6a-7a  $100.00  4      3       7
""",
    "totals under a grid": """
Program  Days  Time   Rate     10/5  10/12  Spots  Cost
News     M-F   6a-7a  $100.00  4     3      7      $700.00
Amount Due                                         $595.00
""",
    "aired beside ordered": """
Program  Dates              Ordered  Aired  Rate
News     10/05/20-10/09/20  5        4      $100.00
News     10/12/20-10/16/20  3        3      $100.00
""",
    "dates and counts in a description": """
Description                            Amount
News 10/5-10/9, 4 spots @ $100.00      $400.00
News 10/12-10/16, 3 spots @ $100.00    $300.00
""",
    "a line marked cancelled": """
Line  Program  Dates              Spots  Rate     Total
1     News     10/05/20-10/09/20  4      $100.00  $400.00
Cxl   News     10/05/20-10/09/20  1      $100.00  $100.00
3     News     10/12/20-10/16/20  3      $100.00  $300.00
""",
}


@pytest.mark.parametrize("layout", SAME_TWO_WEEKS)
def test_one_schedule_in_many_layouts(layout):
    rows = typed_rows(SAME_TWO_WEEKS[layout], flight=OCTOBER)
    assert brief(rows) == TWO_WEEKS
    assert all(program.startswith("News") for program in column(rows, "program"))


def test_a_sunday_starts_its_week_if_it_starts_the_flight():
    rows = typed_rows(SAME_TWO_WEEKS["grid of Sundays"], flight=("2020-10-11", "2020-10-24"))
    assert brief(rows) == ["10/12-10/16 4x100", "10/19-10/23 3x100"]


@pytest.mark.parametrize(
    ("captions", "marks", "expected"),
    [
        ("2/22  3/8 ", "4     3", ["02/22-02/28 4x100", "03/08-03/14 3x100"]),  # a week off
        ("2/22  3/1 ", "4     3", ["02/22-02/28 4x100", "03/01-03/07 3x100"]),  # no leap day
        ("2/22  2/23", "X     X", ["02/22-02/23 2x100"]),
    ],
)
def test_grid_columns(captions, marks, expected):
    text = f"Program  Time   Rate     {captions}\nNews     6a-7a  $100.00  {marks}"
    assert brief(typed_rows(text, flight=("2021-02-22", "2021-03-14"))) == expected


def test_a_start_and_a_number_of_weeks():
    rows = typed_rows("""
Program  Start     Wks  Days  Per Wk  Rate     Weekly Cost
News     10/05/20  2    M-F   4       $100.00  $400.00
""")
    assert brief(rows) == ["10/05-10/09 4x100", "10/12-10/16 4x100"]


def test_a_further_week_keeps_the_one_on_its_line():
    rows = typed_rows("""
Program  Time   Rate     Week      Spots
News     6a-7a  $100.00  10/05/20  4
                         10/12/20  3
""")
    assert brief(rows) == ["10/05-10/11 4x100", "10/12-10/18 3x100"]


def test_a_date_in_a_remark_is_not_the_lines():
    text = """
Program  Week of   Spots  Rate     Total
News     10/05/20  4      $100.00  $400.00
Rate was revised 10/20/20
"""
    assert brief(typed_rows(text)) == ["10/05-10/11 4x100"]


def test_spots_under_a_heading_for_each_day():
    rows = typed_rows("""
Air Time  Program  Len  Rate
Monday 10/05/20
6:12 AM   News     :30  $100.00
6:42 AM   News     :30  $100.00
Tuesday, October 6, 2020
10:12 PM  Movie    :30  $200.00
""")
    assert brief(rows) == ["10/05-10/05 1x100", "10/05-10/05 1x100", "10/06-10/06 1x200"]


def test_spots_in_two_columns():
    text = """
DATE   TIME   LEN  COPY     AMOUNT  DATE   TIME    LEN  COPY     AMOUNT
10/05  7:12P  30   ABC101H   65.00  10/13  11:53P  30   ABC102H   60.00
10/14  6:08P  30   ABC103H  240.00
"""
    rows = typed_rows(text, flight=OCTOBER)
    assert brief(rows) == ["10/05-10/05 1x65", "10/13-10/13 1x60", "10/14-10/14 1x240"]
    assert column(rows, "ad_id") == ["ABC101H", "ABC102H", "ABC103H"]


def test_a_spot_billed_below_its_rate():
    rows = typed_rows("""
Date      Time     Daypart     Len  Rate     Billed
10/06/20  6:12 AM  News at 6a  30   $200.00  $150.00
""")
    assert (brief(rows), column(rows, "air_time")) == (["10/06-10/06 1x150"], ["6:12 AM"])


def test_a_summary_by_network_counts_only_where_there_is_no_schedule():
    summary = "Network  Spots  Gross\nCNN      7      $700.00"
    assert brief(typed_rows(summary, gross="700", flight=OCTOBER)) == ["10/05-10/25 7x100"]
    assert brief(typed_rows(SAME_TWO_WEEKS["no year"], summary, flight=OCTOBER)) == TWO_WEEKS


def test_spots_taken_out_and_rebates_have_a_negative_rate():
    revision = """
Program  Dates              Spots  Rate     Total
News     10/05/20-10/09/20  (2)    $100.00  ($200.00)
"""
    rebate = """
Program  Dates              Spots  Rate Billed  LUR     Credit
News     10/05/20-10/09/20  2      305.00       300.00  -10.00
"""
    assert brief(typed_rows(revision)) == ["10/05-10/09 2x-100"]
    assert brief(typed_rows(rebate)) == ["10/05-10/09 2x-5"]


def test_a_cancelled_order_needs_both_the_word_and_a_gross_of_zero():
    lines = SAME_TWO_WEEKS["year given once"]
    assert typed_rows(f"Status: Cancelled\n{lines}", gross="0") == []
    assert brief(typed_rows(f"Status: Cancelled\n{lines}", gross="700")) == TWO_WEEKS
    assert brief(typed_rows(lines, gross="0")) == TWO_WEEKS


def test_a_line_remarked_as_preempted_goes_if_the_rest_add_up():
    text = SAME_TWO_WEEKS["year given once"] + "Preempted"
    assert brief(typed_rows(text, gross="400")) == TWO_WEEKS[:1]
    assert brief(typed_rows(text, gross="700")) == TWO_WEEKS


def test_a_package_billed_beside_the_aired_spots():
    spots = "Date      Air Time  Len  Rate\n10/05/20  6:12 AM   :30  $50.00"
    rows = typed_rows(spots, SAME_TWO_WEEKS["year given once"], gross="750")
    assert brief(rows) == ["10/05-10/05 1x50", *TWO_WEEKS]


def test_days_marked_by_dots_and_a_weekday_that_is_no_programme():
    rows = typed_rows("""
Line  Dates                      Time   MTWTFSS  Spots  Rate     Total
1     Mon 10/05/20 Sun 10/11/20  6a-7a  .1.11..  3      $100.00  $300.00
""")
    assert (brief(rows), column(rows, "program")) == (["10/06-10/09 3x100"], [None])


def test_noon_in_a_dayparts_name_is_not_the_air_time():
    rows = typed_rows("""
Daypart    Air Date  Time      Len  Charge
Noon News  10/05/20  12:25 PM  15   $475.00
""")
    assert column(rows, "air_time") == ["12:25 PM"]


def test_a_letterhead_with_dates_in_its_title_does_not_join_the_lines():
    letterhead = """
Title          Class      Total   Date
PAC 10/5-10/9  Political  786.52  09/23/20 at 4:45PM
"""
    rows = typed_rows(letterhead, SAME_TWO_WEEKS["year given once"], gross="700")
    assert brief(rows) == TWO_WEEKS


@pytest.mark.parametrize(
    "text",
    [
        """
Program  Time   Rate     10/5  10/12  10/19  Spots
News     6a-7a  $100.00  4            0      7
""",
        """
Program  Dates              M  T  W  T  F  S  S  Spots     Rate    Total
News     10/06/20-10/12/20  3  1     1  1  0  0      7  $100.00  $700.00
""",
    ],
)
def test_a_count_that_ocr_lost_goes_to_the_only_week_that_can_have_it(text):
    rows = typed_rows(text, flight=OCTOBER, is_ocr=True)
    assert [(row["date_from"].isocalendar().week, row["spots"]) for row in rows] == [
        (41, 4),
        (42, 3),
    ]
    assert len(typed_rows(text, flight=OCTOBER)) == 1


def test_a_line_that_runs_every_other_week_skips_one():
    rows = typed_rows("""
Dates              Time   Len  M  T  W  T  F  S  S  Spots     Rate    Total
10/05/20-10/25/20  6a-7a  30                  3  3     12  $100.00  1200.00
""")
    assert brief(rows) == ["10/10-10/11 6x100", "10/24-10/25 6x100"]


def test_numbered_weeks_run_from_the_first_day_if_there_are_too_few_for_mondays():
    text = """
Network  Days  Daypart  Len     Rate  Wk 1  Wk 2  Spots
CNN      M     6a-9a    30   $100.00     4     3      7
"""
    rows = typed_rows(text, flight=("2020-10-06", "2020-10-19"))
    assert brief(rows) == ["10/12-10/12 4x100", "10/19-10/19 3x100"]


def test_a_scanned_spot_without_a_price_has_its_lines_only_if_that_adds_up():
    text = """
Date      Time     Len  Line    Rate
10/05/20  6:10 AM  60   7     $50.00
10/06/20  1:10 PM  60   8     $20.00
10/07/20  6:40 AM  60   7
"""
    assert column(typed_rows(text, gross="120", is_ocr=True), "amount") == [50, 20, 50]
    assert column(typed_rows(text, gross="70", is_ocr=True), "amount") == [50, 20]
    assert column(typed_rows(text, gross="120"), "amount") == [50, 20]


def test_cable_systems_are_named_by_headings_with_their_codes():
    rows = typed_rows("""
Media: Cable
Network  Dates              Len  Spots     Rate    Total
Erie North (1234)
CNN      10/05/20-10/09/20  :30      4  $100.00  $400.00
Erie South (5678)
CNN      10/12/20-10/16/20  :30      3  $100.00  $300.00
""")
    assert column(rows, "station") == ["1234", "5678"]


def test_scanned_stations_with_their_own_subtotals_stay_apart_however_alike():
    text = """
Dates              Len  Spots     Rate    Total
10/05/20-10/09/20  :30      4  $100.00  $400.00
KQQA Total                  4           $400.00
10/12/20-10/16/20  :30      3  $100.00  $300.00
KQQB Total                  3           $300.00
"""
    assert column(typed_rows(text, is_ocr=True), "station") == ["KQQA", "KQQB"]
