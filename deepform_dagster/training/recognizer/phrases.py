"""Made-up text like that on broadcast orders and invoices. None of it comes from a filing."""

import calendar
import random
import string
from functools import cache
from pathlib import Path

from deepform_dagster.reading.ocr.strip import ALPHABET

WORD_LIST = Path("/usr/share/dict/american-english")
CAPTIONS = """Contract,Revision,Order,Rev,Alt Order,Invoice,Advertiser,Agency,Product,Estimate,
Flight Dates,Start Date,End Date,Air Date,Schedule Dates,Period,Billing,Bill To,Remit To,Cycle,
Calendar,Broadcast,Property,Station,Channel,Ch,Market,Account Executive,Sales Office,Region,
National,Local,Gross,Net,Total,Totals,Grand Total,Amount,Due,Commission,Rate,Spots,Spots/Week,Week,
Weekdays,Length,Len,Line,Ln,Type,Description,Program,Time,Day,Days,Class,Page,of,Print Date,
Original,External,Traffic,Version,Buyer,Demo,Adults,Cash,Trade,Code,Ref,Number,Ad-ID,ISCI,Makegood,
Credit,Preempt,Terms,Payment,Balance,Tax,Package,Deal,Normal,Special Handling,Attention,Suite,
Street,Avenue,NW,Floor,PO Box,Washington,New York,Media,News,Morning,Prime,Late,Show,Signature,
Entered,Modified,Confirmation,Agreement,Comments,Priority,Summary,Month,Billed,Duplicate,Official,
Spot,NM,CPE,CPP,GRP,ID,TV,AM,PM,M-F,Sa-Su,Mo,Tu,We,Th,Fr,Sa,Su,Inc,Inc.,LLC,PAC,POL,Pol,ISS,Iss,
Issue,Political,Candidate,Committee,Congress,Senate,House,President,Governor,Judge,Mayor,Action,
Fund,Friends,Citizens,Elect,Vote,Party,Democratic,Republican,Dem,Rep,America,US,USA,State,District,
for,for,for,the,the,and,to,in,is,or,by,on,at,as,not,any,will,shall,with,this,that,be,a,all,if,II,III
""".replace("\n", "").split(",")
STATES = """AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV
NH NJ NM NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY D R I""".split()  # noqa: SIM905


@cache
def _dictionary() -> list[str]:
    words = WORD_LIST.read_text(encoding="utf-8").split()
    return [word for word in words if word.isascii() and word.isalpha() and len(word) < 11]


@cache
def _names() -> list[str]:
    return [word for word in _dictionary() if word.istitle()]


def _digits(rng: random.Random, least: int, most: int) -> str:
    return "".join(rng.choices(string.digits, k=rng.randint(least, most)))


def _capitals(rng: random.Random, least: int, most: int) -> str:
    return "".join(rng.choices(string.ascii_uppercase, k=rng.randint(least, most)))


def _words(rng: random.Random) -> str:
    words = [
        rng.choice(rng.choices([CAPTIONS, _dictionary(), _names(), STATES], [9, 6, 6, 1])[0])
        for _ in range(rng.randint(1, 4))
    ]
    style = rng.random()
    if style < 0.3:
        words = [word.upper() for word in words]
    elif style < 0.8:
        words = [word[0].upper() + word[1:] for word in words]
    marks = rng.choices([" ", "/", ", ", "-", " / ", " - ", ". ", "'s ", " & ", ","], k=4,
                        weights=[60, 16, 5, 4, 3, 3, 2, 1, 1, 1])  # fmt: skip
    text = words[0] + "".join(mark + word for mark, word in zip(marks, words[1:], strict=False))
    return text + rng.choices(["", ":", " #", " #:", ".", ","], [30, 5, 2, 1, 1, 1])[0]


def _date(rng: random.Random) -> str:
    month, day = rng.randint(1, 12), rng.randint(1, 31)
    year = rng.randint(2010, 2039) if rng.random() < 0.8 else rng.randint(1990, 2069)
    name = rng.choice([calendar.month_name, calendar.month_abbr])[month]
    styles = {
        f"{month:02}/{day:02}/{year % 100:02}": 12,
        f"{month}/{day}/{year % 100:02}": 3,
        f"{month}/{day}/{year}": 2,
        f"{month:02}/{day:02}/{year}": 2,
        f"{month}/{day}": 2,
        f"{name} {day}, {year}": 1,
        f"{name.upper()}{day:02}/{year % 100:02}": 0.5,
        f"{name} {year}": 1,
        f"{year}-{month:02}-{day:02}": 0.5,
    }
    return rng.choices(list(styles), list(styles.values()))[0]


def _dates(rng: random.Random) -> str:
    return _date(rng) + rng.choice(["-", " - ", " - ", " "]) + _date(rng)


def _amount(rng: random.Random) -> str:
    dollars = int(10 ** rng.uniform(0, 6)) * rng.choice([1, 1, 1, 5, 10])
    cents = rng.choice([".00", ".00", ".00", ".50", "", *["." + _digits(rng, 2, 2)] * 3])
    text = rng.choice(["$", "$", "$", ""]) + format(dollars, rng.choice([",", ",", ",", ""]))
    return rng.choices(["{}", "({})", "-{}"], [20, 2, 1])[0].format(text + cents)


def _time(rng: random.Random) -> str:
    def clock() -> str:
        minutes = rng.choice(["", ":00", ":30", "30", *[f":{rng.randrange(60):02}"] * 2])
        return f"{rng.randint(1, 12)}{minutes}{half}"

    half = rng.choice(["a", "p", "A", "P", "am", "pm", " AM", " PM", "AM", "PM", ":00", ""])
    return clock() + rng.choice(["", "-" + clock(), "-" + clock(), " - " + clock()])


def _number(rng: random.Random) -> str:
    number = _digits(rng, 4, 9)
    return rng.choice([
        number, number, number, f"{number}-{_digits(rng, 1, 1)}", f"({number})",
        f"{number} / {_digits(rng, 0, 1)}", _capitals(rng, 1, 3) + number,
        f"{_digits(rng, 2, 4)}/{_capitals(rng, 0, 3)}{number}",
        f"({_digits(rng, 3, 3)}) {_digits(rng, 3, 3)}-{_digits(rng, 4, 4)}",
    ])  # fmt: skip


def _cell(rng: random.Random) -> str:
    small = str(int(10 ** rng.uniform(0, 2.3)) - 1)
    days = rng.choice(["MTWTFSS", "1111111", "XXXXXXX", rng.choices("1234", k=7)])
    return rng.choice([
        small, small, small, small, f"{small}.{_digits(rng, 1, 2)}", f"{small}%", f"({small})",
        rng.choice([":30", ":15", ":60", "1:00", "/", "-", "#", "X", "N", "M", "T", "W", "F"]),
        "".join(rng.choice([day, "-"]) for day in days),
    ])  # fmt: skip


def _call_sign(rng: random.Random) -> str:
    return (
        rng.choice("KWWE")
        + _capitals(rng, 2, 3)
        + rng.choice(["", "", "", "", "-TV", "-TV", "_DT", "+"])
    )


def _code(rng: random.Random) -> str:
    characters = rng.choice([ALPHABET[2:], string.ascii_uppercase + string.digits * 2])
    return "".join(rng.choices(characters, k=rng.randint(1, 9)))


_KINDS = {
    _words: 44, _date: 9, _dates: 6, _amount: 14, _time: 5, _number: 12, _cell: 14,
    _call_sign: 4, _code: 5,
}  # fmt: skip


def random_phrase(rng: random.Random) -> str:
    kinds = rng.choices(list(_KINDS), list(_KINDS.values()), k=rng.choice([1, 1, 2]))
    return " ".join(kind(rng).strip() for kind in kinds)
