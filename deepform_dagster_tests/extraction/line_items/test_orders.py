"""Contracts and rep orders, in layouts that the corpus does not have."""

from datetime import date
from decimal import Decimal

import pytest

from deepform_dagster.extraction.line_items import read_schedule
from deepform_dagster.reading.page import Box

from .typewriter import brief, column, typed_page, typed_rows

OCTOBER = ("2020-10-05", "2020-10-25")
PLAIN = """
Item  Show            Begins      Ends        Hours     Dur  Qty  Unit Cost  Extended
1     Morning Report  10/05/2020  10/09/2020  6a-7a     30     4     150.00    600.00
2     Total Recall    10/10/2020  10/10/2020  8p-10p    60     1   1,200.00  1,200.00
      Total                                                    5             1,800.00
"""


def test_a_line_gives_every_column():
    first, second = typed_rows(PLAIN)
    assert first == {
        "program": "Morning Report",
        "date_from": date(2020, 10, 5),
        "date_to": date(2020, 10, 9),
        "spots": 4,
        "rate": Decimal("150.00"),
        "amount": Decimal("600.00"),
        "air_time": "6a-7a",
        "time_from": "06:00",
        "time_to": "07:00",
        "aired_at": None,
        "daypart": "morning",
        "time_class": None,
        "station": None,
        "length_seconds": 30,
        "ad_id": None,
        "page": 1,
        "box": str(Box(0, 22, 340, 31)),
    }
    assert (second["program"], second["length_seconds"]) == ("Total Recall", 60)


def test_rows_are_not_bent_to_reach_the_gross():
    assert read_schedule([typed_page(PLAIN)]).totals == {Decimal(1800)}
    for gross in ("600", "1200", "2000"):
        assert typed_rows(PLAIN, gross=gross) == typed_rows(PLAIN)


def test_arithmetic_finds_the_columns_where_there_are_no_captions():
    rows = typed_rows("""
7  Evening News  Oct 5, 2020 - Oct 9, 2020    6p-630p  :30  3  $400.00  $1,200.00
8  Late Movie    Oct 10, 2020 - Oct 11, 2020  11p-1a   :30  2   $50.00    $100.00
""")
    assert brief(rows) == ["10/05-10/09 3x400", "10/10-10/11 2x50"]
    assert column(rows, "program") == ["Evening News", "Late Movie"]


@pytest.mark.parametrize(
    ("dates", "days", "weekly", "spots", "expected"),
    [
        ("10/05/20-10/16/20", "MTWTF--", 3, 6, ["10/05-10/09 3x10", "10/12-10/16 3x10"]),
        ("10/08/20-10/14/20", "2--11--", 4, 4, ["10/08-10/09 2x10", "10/12-10/12 2x10"]),
        ("10/08/20-10/14/20", "MTWTF--", 5, 5, ["10/08-10/09 2x10", "10/12-10/14 3x10"]),
        ("10/08/20-10/14/20", "-----SS", 3, 3, ["10/10-10/11 3x10"]),
        ("10/08/20-10/14/20", "MTWTF--", 3, 3, ["10/08-10/14 3x10"]),  # it does not say
        ("10/05/20-10/18/20", "Sa-Su  ", 1, 2, ["10/10-10/11 1x10", "10/17-10/18 1x10"]),
    ],
)
def test_a_line_is_split_by_week_where_it_says_how(dates, days, weekly, spots, expected):
    rows = typed_rows(f"""
Program  Flight Dates       Days     Spots/Wk  Spots  Rate    Amount
News     {dates}  {days}  {weekly}         {spots}      $10.00  ${spots}0.00
""")
    assert brief(rows) == expected


def test_counts_under_weekday_captions():
    rows = typed_rows("""
Run Dates              Run Times          Mon  Tue  Wed  Thu  Fri  Sat  Sun  Length    Description  Qty  Item Cost  Total Cost
10/8/2020-10/13/2020   06:00:00-10:00:00    2    1         3              1  00:00:30  Drive Time     7      20.00      140.00
""")  # noqa: E501
    assert brief(rows) == ["10/08-10/11 4x20", "10/12-10/13 3x20"]
    assert column(rows, "length_seconds") == [30, 30]


NESTED = """
Line  Start     End       Description  Time   Length  Spots   Amount
1     10/05/20  10/18/20  Noon News    12-1p  :30         4  $450.00
           Start Date  End Date  Weekdays  Spots/Week     Rate
    Week:  10/05/20    10/11/20  MTWTF--            3  $100.00
"""
NESTED_CONTINUED = """
Line  Start     End       Description  Time   Length  Spots   Amount
1     10/05/20  10/18/20  Noon News    12-1p  :30         4  $450.00
           Start Date  End Date  Weekdays  Spots/Week     Rate
    Week:  10/12/20    10/18/20  MTWTF--            2  $100.00
  Spot  Date Range         Description  Weekdays  Length     Rate
     4  10/12/20-10/18/20  Noon News    MTWTF--   :30     $100.00
        See MG 1.6
     5  10/12/20-10/18/20  Noon News    MTWTF--   :30     $100.00
        Credited
     6  10/17/20-10/17/20  Golf         -----S-   :30     $150.00
        MG for 1.4 10/12

Period              Spots  Gross Amount  Net Amount
10/05/20-10/18/20       4       $450.00     $382.50
"""


def test_weeks_and_makegoods_replace_their_line_across_a_page_break():
    rows = typed_rows(NESTED, NESTED_CONTINUED)
    assert brief(rows) == ["10/05-10/09 3x100", "10/17-10/17 1x150"]
    assert column(rows, "program") == ["Noon News", "Golf"]
    assert column(rows, "page") == [1, 2]


def test_a_cancelled_line_is_left_out():
    rows = typed_rows("""
Status     Program  Dates              Len  Spots     Rate    Total
           News     10/05/20-10/09/20  :30      2  $100.00  $200.00
Cancelled  Sports   10/05/20-10/09/20  :30      1  $300.00  $300.00
""")
    assert column(rows, "program") == ["News"]


def test_a_weekly_grid_with_a_price_that_is_the_rate():
    text = """
Line  Daypart     Program    Gross  Dur  10/5  10/12  10/19  Total Spots  Rtg
1     M-F 5a-6a   Daybreak  $75.00  30      2      0      3            5  1.2
2     Sa 7p-8p    Wheel    $200.00  30             1                   1  3.0
"""
    rows = typed_rows(text, flight=OCTOBER)
    assert brief(rows) == ["10/05-10/09 2x75", "10/19-10/23 3x75", "10/17-10/17 1x200"]


def test_a_lone_cost_is_the_amount_if_that_adds_up():
    text = """
Program   Dates              Length  Spots     Cost
Daybreak  10/05/20-10/09/20  :30         4  $400.00
"""
    assert brief(typed_rows(text, gross="400")) == ["10/05-10/09 4x100"]
    assert brief(typed_rows(text, gross="1600")) == ["10/05-10/09 4x400"]


def test_a_daily_grid_takes_its_years_from_the_flight():
    text = """
                         Sat    Sun    Mon    Tue    Wed
Program   Time    Rate   12/28  12/29  12/30  12/31  1/1   Cost
Daybreak  5a-6a   $50    1      -      2      -      1     $200
"""
    rows = typed_rows(text, flight=("2019-12-28", "2020-01-01"))
    assert brief(rows) == ["12/28-12/28 1x50", "12/30-01/01 3x50"]
    assert (rows[1]["date_from"].year, rows[1]["date_to"].year) == (2019, 2020)


def test_a_grid_continued_in_a_second_block():
    first = """
#  Time   Program     Rate  Len  10/5  10/12
1  5a-6a  Daybreak  $50.00  30      2      0
2  6p-7p  News      $90.00  30      0      1
"""
    second = """
#  Time   Program     Rate  Len  10/19  Total Spots  Total $
1  5a-6a  Daybreak  $50.00  30       1            3  $150.00
2  6p-7p  News      $90.00  30       0            1   $90.00
"""
    rows = typed_rows(first, second, flight=OCTOBER)
    assert brief(rows) == ["10/05-10/11 2x50", "10/19-10/25 1x50", "10/12-10/18 1x90"]


def test_lines_without_dates_have_the_flight():
    text = """
Program   Days  Time   Spots  Rate  Total
Daybreak  M-F   5a-6a      3    50    150
"""
    assert brief(typed_rows(text, flight=("2020-10-05", "2020-10-11"))) == ["10/05-10/09 3x50"]
    assert column(typed_rows(text), "date_from") == [None]


def test_a_wrapped_programme_is_joined_and_a_remark_is_not():
    rows = typed_rows("""
Dates              Program         Len  Spots     Rate    Total
10/05/20-10/09/20  Live with Kelly :30      1  $100.00  $100.00
                   and Ryan
10/05/20-10/09/20  GMA             :30      1  $100.00  $100.00
                   LUR
""")
    assert column(rows, "program") == ["Live with Kelly and Ryan", "GMA"]


@pytest.mark.parametrize(
    "figures",
    [
        "3    $150.00    $450.00",
        "8    $150.00    $450.00",
        "3    $160.00    $450.00",
        "3    $150.00    $458.00",
        "3    S150.00    $45O.00",
        "3    5150.00    $450.00",
        "3    $150.00     $45000",
        "     $150.00    $450.00",
        "3               $450.00",
    ],
)
def test_one_misread_figure_is_mended_from_the_other_two(figures):
    text = f"""
Program  Dates              Len  Spots     Rate      Total
News     10/05/20-10/09/20  :30    {figures}
"""
    assert brief(typed_rows(text, is_ocr=True)) == ["10/05-10/09 3x150"]


def test_a_text_layer_is_never_mended():
    (row,) = typed_rows("""
Program  Dates              Len  Spots     Rate    Total
News     10/05/20-10/09/20  :30      3  $150.00  $458.00
""")
    assert (row["spots"], row["rate"], row["amount"]) == (3, 150, 458)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Item  Qty  Price  Total\nSoup    2  $4.00  $8.00",
        "Start Date  End Date  Spots  Gross Amount  Net Amount\n"
        "10/05/20    10/09/20      1       $600.00     $600.00",
        "Date      Description  Amount\n10/05/20  Check 1041   $500.00",
    ],
)
def test_other_tables_are_not_schedules(text):
    assert typed_rows(text) == []


def test_a_teleprinter_order_with_no_amounts_or_years():
    text = """
:LINE#:  TIME PERIOD  : LGTH :   RATE   : START :  END  : SPTS : DAYS  : TOTL :
:     :               :      :          : DATE  :  DATE :  /WK :       : SPTS :
    1    600A-700A       30     $350.00   10/6    10/16     2    TU-F      4
         PROGRAM : NEWS
    2    1135P-1205A     30      $90.00   OCT10   OCT10     1    SAT       1
"""
    rows = typed_rows(text, flight=OCTOBER)
    assert brief(rows) == ["10/06-10/09 2x350", "10/13-10/16 2x350", "10/10-10/10 1x90"]


def test_a_programme_on_the_row_below_its_line():
    text = """
Line No  Daypart (Program)    Code   Gross  C/T  Dur  10/5  10/12  Total Spots
      1  MTuWThF 5:00a-6:00a  EM    $75.00  C     30     2      1            3
         DAYBREAK
"""
    rows = typed_rows(text, flight=OCTOBER)
    assert brief(rows) == ["10/05-10/09 2x75", "10/12-10/16 1x75"]
    assert column(rows, "air_time") == ["5:00a-6:00a"] * 2


def test_rows_that_repeat_a_programme_leave_it_blank():
    rows = typed_rows("""
Program   Time   Week of   Spots     Rate    Total
Daybreak  5a-6a  10/05/20      2  $100.00  $200.00
                 10/12/20      3  $100.00  $300.00
""")
    assert brief(rows) == ["10/05-10/11 2x100", "10/12-10/18 3x100"]
    assert column(rows, "program") == ["Daybreak"] * 2


def test_counts_printed_below_the_prices_are_not_prices():
    text = """
Program        Rate  10/5  10/6  10/7  Cost
Daybreak       $230     1     1        $460
M-F 6a-7a         2                       2
"""
    assert brief(typed_rows(text, flight=OCTOBER)) == ["10/05-10/06 2x230"]


def test_further_weeks_below_a_line_share_its_rate_and_total():
    rows = typed_rows("""
Ln  Program   Len     Rate  Dates              Spots  Total Cost
1   Daybreak  :30  $175.00  10/05/20-10/09/20      1     $525.00
                            10/19/20-10/23/20      2
""")
    assert brief(rows) == ["10/05-10/09 1x175", "10/19-10/23 2x175"]


def test_a_footer_is_not_a_line():
    footer = "      Printed         10/01/2020              6:14p          1 of 2\n"
    assert typed_rows(PLAIN + footer) == typed_rows(PLAIN)


def test_captions_ruled_off_by_colons():
    text = """
:LINE#:  TIME PERIOD   :LGTH:SEC:    RATE   : START : END   :SPTS:WEEK:   DAYS   :TOTL:
:     :                :    :   :           : DATE  : DATE  :/WK :INVT:          :SPTS:
    1    500A-600A       30          $90.00   10/5    10/18     5         M-F       10
      PROGRAM : DAYBREAK NEWS
"""
    rows = typed_rows(text, flight=OCTOBER)
    assert brief(rows) == ["10/05-10/09 5x90", "10/12-10/16 5x90"]
    assert column(rows, "length_seconds") == [30, 30]
    assert column(rows, "program") == ["DAYBREAK NEWS"] * 2


def test_a_programme_is_named_below_its_line_but_other_text_is_not_one():
    rows = typed_rows("""
Run Dates          Run Times  Length  Type       Qty    Cost   Total
10/05/20-10/09/20  5a-6a      :30     Spot         2  100.00  200.00
Daybreak
10/05/20-10/09/20  6a-7a      :30     Spot         2  100.00  200.00
Copy: VOTE01H
10/05/20-10/09/20  7a-8a      :30     Fixed        2  100.00  200.00
                                      position
""")
    assert column(rows, "program") == ["Daybreak", None, None]


@pytest.mark.parametrize("caption", ["Network", "Net    "])
def test_on_cable_the_network_stands_for_the_programme(caption):
    rows = typed_rows(f"""
Ln  {caption}  Area        Dates              Time   Sec  Spots    Rate   Total
1   CNN      Erie North  10/05/20-10/09/20  6a-9a    2      3  $20.00  $60.00
""")
    assert (rows[0]["program"], rows[0]["length_seconds"]) == ("CNN", None)


def scanned_week(*prices, dates=()):
    spans = [*dates, *["10/05/20-10/09/20"] * len(prices)]
    return "Dates              Program   Len  Per Week     Rate    Total\n" + "".join(
        f"{span:<19}Daybreak  :30         2  {price}\n"
        for span, price in zip(spans, prices, strict=False)
    )


@pytest.mark.parametrize("price", ["$400.00  -$800.00", "$400..00  $800.00", " 400 00   800 00"])
def test_specks_and_lost_points_on_a_scan(price):
    assert brief(typed_rows(scanned_week(price), gross="800", is_ocr=True)) == ["10/05-10/09 2x400"]


@pytest.mark.parametrize("amount", ["$800.00 cr", "-$800.00"])
def test_a_credit_on_a_scan_stays_negative(amount):
    rows = typed_rows(scanned_week(f"$400.00  {amount}"), gross="-800", is_ocr=True)
    assert brief(rows) == ["10/05-10/09 2x-400"]


def test_a_week_whose_count_ocr_lost_has_the_rest_of_its_lines_amount():
    text = (
        NESTED.replace("$450.00", "$400.00")
        + "    Week:  10/12/20    10/18/20  MTWTF--               $100.00"
    )
    assert brief(typed_rows(text, is_ocr=True)) == ["10/05-10/09 3x100", "10/12-10/16 1x100"]


def test_the_odd_scanned_line_outside_the_flight_takes_its_dates():
    text = scanned_week(*["$400.00  $800.00"] * 5, dates=["10/1/20-10/1/20"])

    def first(flight, is_ocr):
        return brief(typed_rows(text, flight=flight, is_ocr=is_ocr))[0]

    assert first(("2020-10-05", "2020-10-11"), is_ocr=True) == "10/05-10/11 2x400"
    assert first(("2020-10-05", "2020-10-11"), is_ocr=False) == "10/01-10/01 2x400"
    assert first(("2020-11-02", "2020-11-08"), is_ocr=True) == "10/01-10/01 2x400"


def test_a_total_that_takes_in_further_weeks_is_not_mended_to_one_weeks():
    text = """
Program   Len     Rate  Dates              Per Week  Spots  Total Cost
Daybreak  :30  $175.00  10/05/20-10/09/20         1      1     $875.00
                        10/19/20-10/23/20         4      4
"""
    assert brief(typed_rows(text, is_ocr=True)) == ["10/05-10/09 1x175", "10/19-10/23 4x175"]
