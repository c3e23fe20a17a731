"""What a line says besides its money and dates."""

import pytest

from deepform_dagster.extraction.line_items import read_schedule

from .typewriter import brief, column, typed_page, typed_rows

OCTOBER = ("2020-10-05", "2020-10-25")


def one_line(time="6a-7a", length=":30"):
    (row,) = typed_rows(f"""
Program  Dates              Time               Length   Pri  Spots     Rate    Total
News     10/05/20-10/09/20  {time:<19}{length:<9}P-2      1  $100.00  $100.00
""")
    return row


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("430-5a", ("04:30", "05:00", "overnight")),
        ("458a-6a", ("04:58", "06:00", "morning")),
        ("11-1p", ("11:00", "13:00", "daytime")),
        ("6:58 PM-7:30 PM", ("18:58", "19:30", "prime")),
        ("1135p-1237xm", ("23:35", "00:37", "late_night")),
        ("6a-12m", ("06:00", "00:00", "rotation")),
        ("9:00:00AM- 5:00:0", ("09:00", "17:00", "rotation")),
        ("06:00-19:00", ("06:00", "19:00", "rotation")),
        ("0600-0700", ("06:00", "07:00", "morning")),
        ("8p-9p", ("20:00", "21:00", "prime")),
        ("10p-1035p", ("22:00", "22:35", "late_night")),  # the late news, in Central time
        ("", (None, None, None)),
    ],
)
def test_a_slot_gives_its_times_and_daypart(time, expected):
    row = one_line(time)
    assert (row["time_from"], row["time_to"], row["daypart"]) == expected
    assert (row["aired_at"], row["time_class"]) == (None, "P-2")


def test_a_pair_of_bookends_is_as_long_as_both():
    assert one_line(length=":15/:15")["length_seconds"] == 30


def test_an_aired_spot_has_the_slot_and_class_of_its_line():
    (row,) = typed_rows("""
Line  Start Date  End Date  Description  Time     Length  Spots/Week     Rate
1     10/05/20    10/11/20  Late News    11-1135p :30              1  $200.00
  Class of Time - Fixed
        Air Date  Air Time  ISCI         Rate
        10/05/20  11:12 PM  VOTE01H   $200.00
""")
    assert [row[name] for name in ("time_from", "time_to", "aired_at")] == [
        "23:00",
        "23:35",
        "23:12",
    ]
    assert row["time_class"] == "Fixed"


def test_a_program_in_the_comments_is_parted_from_the_station_and_boilerplate():
    rows = typed_rows("""
Dates              Sec  Length  Run Times  Spots    Rate   Total  Station           Comments
10/05/20-10/09/20    3     :30  6A- 7A         1  $90.00  $90.00  Erie (WXYZ)       NEWS
10/05/20-10/09/20    3     :30  7A- 8A         1  $90.00  $90.00  Erie Combo (WXYZ)Erie Today
10/05/20-10/09/20    2     :30  8A- 9A         1  $90.00  $90.00  Erie (WXYZ)       COMMENTS APPLY TO
                                                                                    LINES A THRU A Golf
""")  # noqa: E501
    assert column(rows, "program") == ["NEWS", "Erie Today", "Golf"]
    assert column(rows, "time_class") == ["3", "3", "2"]
    assert column(rows, "station") == [None] * 3


@pytest.mark.parametrize("caption", ["Copy", "Title", "Spot Title", "Version"])
@pytest.mark.parametrize(
    "title", ["Tax Credit", "Missed Votes", "Did Not Vote", "Credit Where Due"]
)
def test_an_ads_title_is_no_remark(caption, title):
    rows = typed_rows(f"""
Air Date  Air Time  Program  Len  {caption:<18}    Rate  Remarks
10/05/20  6:14 AM   News     :30  {title:<18} $100.00
10/06/20  6:14 AM   News     :30  {title:<18} $100.00  Missed
10/07/20  6:14 AM   News     :30  {title:<18} $100.00  Did not air
""")
    assert brief(rows) == ["10/05-10/05 1x100"]


def test_a_title_that_wraps_keeps_its_spots():
    text = """
Air Date  Air Time  Program  Len  Copy      Rate
10/05/20  6:14 AM   News     :30  Tax    $100.00
                                  Credit
10/06/20            News     :30         $100.00
"""
    assert brief(typed_rows(text, gross="100")) == ["10/05-10/05 1x100"]


def test_a_year_is_no_count_of_spots():
    assert not typed_rows("""
#    Program  Dates              Len  Spots     Rate    Total
CAN  News     10/05/20-10/09/20  :30      3  $100.00  $300.00
     Oct      10/05/20-10/09/20        2020    $0.00    $0.00
""")


STATIONS = {
    "column": """
Station  Dates              Time   Spots    Rate   Total
KXDX-FM  10/05/20-10/09/20  6a-9a      1  $90.00  $90.00
KXDX-AM  10/05/20-10/09/20  6a-9a      1  $50.00  $50.00
""",
    "subtotals": """
Dates              Time   Spots    Rate   Total
10/05/20-10/09/20  6a-9a      1  $90.00  $90.00
Total for KXDX-FM             1          $90.00
10/05/20-10/09/20  6a-9a      1  $50.00  $50.00
Total for KXDX-AM             1          $50.00
""",
    "headings": """
Dates              Time   Spots    Rate   Total
KXDX-FM
10/05/20-10/09/20  6a-9a      1  $90.00  $90.00
Station: KXDX-AM
10/05/20-10/09/20  6a-9a      1  $50.00  $50.00
""",
}


@pytest.mark.parametrize("layout", STATIONS)
def test_each_line_has_its_station_only_where_there_are_several(layout):
    text = STATIONS[layout]
    assert column(typed_rows(text), "station") == ["KXDX-FM", "KXDX-AM"]
    assert column(typed_rows(text.replace("-AM", "-FM")), "station") == [None, None]


def test_a_misread_call_sign_is_no_second_station():
    text = STATIONS["column"].replace("KXDX-AM", "KXOX-FM")
    assert column(typed_rows(text, is_ocr=True), "station") == [None, None]
    assert column(typed_rows(text), "station") == ["KXDX-FM", "KXOX-FM"]


def test_a_misreading_of_a_misreading_is_no_second_station():
    lines = [
        f"{station:<9}News     10/05/20-10/09/20  :30      1  $90.00  $90.00"
        for station in ("WQYT", "WQYT", "WQYT", "WQYD", "WQYD", "WQVD")
    ]
    text = "\n".join(["Station  Program  Dates              Len  Spots    Rate   Total", *lines])
    assert column(typed_rows(text, is_ocr=True), "station") == [None] * 6


@pytest.mark.parametrize(("printed", "seconds"), [("30", 30), ("120", 120), ("130", None)])
def test_a_bare_number_is_a_length_only_if_spots_are_that_long(printed, seconds):
    assert one_line(length=printed)["length_seconds"] == seconds


def test_a_cable_system_goes_by_its_code():
    text = STATIONS["headings"].replace("KXDX-FM", "Zone: Erie, PA (3998)")
    text = text.replace("Station: KXDX-AM", "Summary for syscode 3999")
    assert column(typed_rows(text, is_ocr=True), "station") == ["3998", "3999"]


@pytest.mark.parametrize(
    ("title", "numbers", "is_partial"),
    [
        ("", (1, 2), False),
        ("", (14, 35), True),
        ("", (10, 20), False),
        ("Changes only", (1, 2), True),
    ],
)
def test_a_printout_of_changes_is_known(title, numbers, is_partial):
    lines = [f"{n:<6}News     10/05/20-10/09/20      1  $90.00  $90.00" for n in numbers]
    header = "Line  Program  Dates              Spots    Rate   Total"
    page = typed_page("\n".join([title, "", "", header, *lines]))
    assert read_schedule([page]).is_partial == is_partial


def test_net_prices_give_rows_only_where_they_are_the_gross():
    text = """
Program  Time   Len      Net  10/5  Spots
News     6a-7a  30   $100.00     4      4
"""
    assert read_schedule([typed_page(text)]).totals == set()
    assert typed_rows(text, flight=OCTOBER) == []
    assert brief(typed_rows(text, gross="400", flight=OCTOBER)) == ["10/05-10/11 4x100"]


def test_a_description_wraps_above_and_below_its_figures():
    page = typed_page("""
Dates              Program             Spots    Rate   Total

                   Weekday edition of
10/05/20-10/09/20  Daybreak                1  $90.00  $90.00
                   with weather

10/05/20-10/09/20  Quiz Hour               1  $90.00  $90.00
""")
    rows = read_schedule([page]).rows(None, None, None)
    assert column(rows, "program") == ["Weekday edition of Daybreak with weather", "Quiz Hour"]
