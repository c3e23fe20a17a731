"""Aired spots, in layouts that the corpus does not have."""

import pytest

from .typewriter import brief, column, typed_rows

LOG = """
Network  Day  Date      Time      Program    Spot ID      Len    Cost  Note
CNN      Mon  10/05/20  06:14:10  New Day    ABCD1234H    30   $45.00
                        07:44:55  New Day    ABCD1234H    30   $45.00
ESPN     Tue  10/06/20  20:02:00  Baseball   ABCD1235H    60  $300.00  Preempted
ESPN     Wed  10/07/20            Baseball                60  $300.00
ESPN     Thu  10/08/20  21:30:00  Missed It  ABCD1235H    60  $300.00  Makegood for 10/06
                                             Gross Total      $390.00
"""


def test_one_row_for_each_spot_that_aired():
    rows = typed_rows(LOG)
    assert brief(rows) == ["10/05-10/05 1x45", "10/05-10/05 1x45", "10/08-10/08 1x300"]
    assert column(rows, "air_time") == ["06:14:10", "07:44:55", "21:30:00"]
    assert column(rows, "program") == ["New Day", "New Day", "Missed It"]
    assert column(rows, "ad_id") == ["ABCD1234H", "ABCD1234H", "ABCD1235H"]
    assert column(rows, "length_seconds") == [30, 30, 60]


def test_the_ordered_line_above_its_spots_names_them_and_is_not_counted():
    rows = typed_rows("""
Line  Start Date  End Date  Description  Length  Spots/Week     Rate
1     10/05/20    10/11/20  Late News    :30              3  $200.00
        Air Date  Air Time  ISCI         Rate
        10/05/20  11:12 PM  VOTE01H   $200.00
        10/06/20  11:20 PM  VOTE01H   $200.00
""")
    assert brief(rows) == ["10/05-10/05 1x200", "10/06-10/06 1x200"]
    assert column(rows, "program") == ["Late News"] * 2
    assert column(rows, "length_seconds") == [30, 30]


def test_a_table_carries_on_over_a_page_without_captions():
    rows = typed_rows(
        "Date      Time     Length  Copy     Amount\n10/05/20  6:14 AM  30      VOTE01H  $45.00",
        "Invoice date 10/31/20  Total due $90.00\n\n10/06/20  6:20 AM  30      VOTE01H  $45.00",
    )
    assert column(rows, "page") == [1, 2]


def test_spots_without_a_column_of_times():
    rows = typed_rows("""
Air Date     Program  Length     Rate
5-Oct-2020   News     :30     $100.00
6-Oct-2020   News     :30     $100.00
""")
    assert brief(rows) == ["10/05-10/05 1x100", "10/06-10/06 1x100"]


def test_credits_are_negative():
    text = """
Air Date  Air Time  Program  Length     Amount
10/05/20  6:14 AM   News     :30     ($100.00)  Credited
"""
    assert brief(typed_rows(text, gross="-100")) == ["10/05-10/05 1x-100"]


def test_a_row_for_each_day_with_its_times():
    rows = typed_rows("""
Day  Date      Len  Times                Qty    Rate   Total
Mon  10/05/20  :60  6:15a  7:20a  8:45a    3  $20.00  $60.00
Tue  10/06/20  :60  6:10a                  1  $20.00  $20.00
Wed  10/07/20  :60  6:12a                  1  $20.00  $20.00
""")
    assert brief(rows) == [*["10/05-10/05 1x20"] * 3, "10/06-10/06 1x20", "10/07-10/07 1x20"]
    assert column(rows, "aired_at") == ["06:15", "07:20", "08:45", "06:10", "06:12"]


def test_a_scan_with_words_run_together():
    text = """
Line  Air DateAir Time  Length  Ad-ID          RateType
1     10/05/206:14AM    30      VOTE$01H     $45.00
    210/06/20 7:02AM    30      VOTES01H     $45.00
3     10/07/2011:Z3PM   30      VOTES01H     $45.00
"""
    rows = typed_rows(text, is_ocr=True)
    assert brief(rows) == ["10/05-10/05 1x45", "10/06-10/06 1x45", "10/07-10/07 1x45"]
    assert column(rows, "air_time") == ["6:14AM", "7:02AM", None]
    assert column(rows, "ad_id") == ["VOTES01H", "VOTES01H", None]


def test_a_dollar_sign_read_as_a_digit_is_known_by_the_other_spots():
    text = """
Air Date  Air Time  Length   Amount
10/05/20  6:14 AM   :30     $200.00
10/06/20  6:14 AM   :30     4200.00
10/07/20  6:14 AM   :30     4300.00
"""
    assert column(typed_rows(text, gross="4700", is_ocr=True), "amount") == [200, 200, 4300]
    assert column(typed_rows(text, gross="4700"), "amount") == [200, 4200, 4300]


@pytest.mark.parametrize(("printed", "meant"), [("1/03/20", "11/03"), ("12/03/20", "12/03")])
def test_a_scanned_spot_far_outside_the_flight_has_a_misread_month(printed, meant):
    spots = [f"{day:<10}6:14 AM   :30     $200.00" for day in [printed, *["11/04/20"] * 5]]
    text = "\n".join(["Air Date  Air Time  Length   Amount", *spots])
    rows = typed_rows(text, flight=("2020-11-02", "2020-11-08"), is_ocr=True)
    assert brief(rows)[0] == f"{meant}-{meant} 1x200"


def test_the_first_spot_shares_a_row_with_the_line_ordered():
    rows = typed_rows("""
Ln  Days  Time        Rate  No.  Date      Time  Len  Copy     Price
1   M-F   700A-900A  50.00    2  10/05/20  704A   30  VOTE01H  50.00
                                 10/13/20  730A   30  VOTE01H  50.00
""")
    assert brief(rows) == ["10/05-10/05 1x50", "10/13-10/13 1x50"]


def test_a_credit_memo_lists_spots_by_date_and_programme_alone():
    rows = typed_rows("""
Air Date  Program   Reason          Amount
10/05/20  Daybreak  Spot clipped  (280.00)
10/06/20  News 6PM  Wrong copy    (270.00)
""")
    assert brief(rows) == ["10/05-10/05 1x-280", "10/06-10/06 1x-270"]


def test_a_scanned_price_is_mended_from_its_line_only_where_the_gross_agrees():
    text = """
Line  Air Date  Air Time  Length   Amount
2.0   10/05/20  6:30AM    00:30   $350.00
2.0   10/06/20  6:28AM    00:30   $350.00
2.0   10/07/20  6:20AM    00:30    $50.00
"""
    assert column(typed_rows(text, gross="1050", is_ocr=True), "rate") == [350, 350, 350]
    assert column(typed_rows(text, gross="750", is_ocr=True), "rate") == [350, 350, 50]
    assert column(typed_rows(text, gross="1400", is_ocr=True), "rate") == [350, 350, 50]
    assert column(typed_rows(text, gross="1050"), "rate") == [350, 350, 50]
