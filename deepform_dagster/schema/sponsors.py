"""Who paid: spellings of sponsors' names, people's decisions about them, and profiles."""

from deepform_dagster.schema.table import Column, Table

SPONSOR_TYPES = ("candidate", "party", "outside_group", "ballot_measure", "other")
OFFICES = ("president", "us_senate", "us_house", "governor", "state", "local")
PARTY_BASES = ("fec", "name", "folder", "expenditures", "product")


def _one_of(values: tuple[str, ...]) -> str:
    return "One of " + ", ".join(f"`{value}`" for value in values)


SPONSOR_ID = Column("sponsor_id", "text", "The sponsor's id, kept from one release to the next.")
SPONSOR = Column("sponsor", "text", "One printable name for all of the sponsor's spellings.")
COMMITTEE = Column("fec_committee_id", "text", "The sponsor's FEC committee, where it is clear.")
CANDIDATE = Column("fec_candidate_id", "text", "The FEC candidate whose own committee it is.")

_ADVERTISER = Column("advertiser", "text", "The sponsor's name as a document prints it.")
_YEAR = Column("election_year", "text", "The even year of the election.")
_TYPE = Column("sponsor_type", "text", f"{_one_of(SPONSOR_TYPES)}.")

SPELLINGS = Table(
    "sponsors",
    "One row per spelling of a sponsor's name, place and election year.",
    (
        _ADVERTISER,
        Column("buyer", "text", "The FCC folder's name, where it completed the spelling."),
        Column("state", "text", "The state of the stations that printed it."),
        Column("market", "text", "Their market."),
        _YEAR,
        SPONSOR_ID,
        SPONSOR,
        COMMITTEE,
        CANDIDATE,
        Column("linked_by", "text", "`model`, `override` or `follows override`."),
    ),
)

OVERRIDES = Table(
    "sponsor_overrides",
    "Spellings whose sponsor a person has decided.",
    (
        _ADVERTISER,
        Column("sponsor", "text", "The sponsor's name or id. Equal ones merge, others stay apart."),
        Column("fec_committee_id", "text", "The sponsor's FEC committee, or `none`. Optional."),
        Column("state", "text", "Only the spelling's uses at this state's stations. Optional."),
    ),
)

PROFILE_COLUMNS = (
    SPONSOR_ID,
    SPONSOR,
    _TYPE,
    Column("party", "text", "The party that it belongs to or helps, as the FEC's code: `DEM`."),
    Column("party_basis", "text", f"Where `party` comes from. {_one_of(PARTY_BASES)}."),
    Column("candidate", "text", "The candidate whose campaign it is."),
    Column("office", "text", f"The office that its candidate seeks. {_one_of(OFFICES)}."),
    Column("state", "text", "The state of its race, which may not be its stations'."),
    Column("district", "text", "The congressional district, as two digits; `00` is at large."),
    Column("race", "text", "Its race, such as `NC Senate` or `NJ-02`."),
    COMMITTEE,
    CANDIDATE,
)

PROFILES = Table("profiles", "One row per sponsor and election year.", (*PROFILE_COLUMNS, _YEAR))

SIDE_COLUMNS = (
    _TYPE,
    Column("party", "text", "The party that the buy helps, as the FEC's code: `DEM`, `REP`."),
    Column("office", "text", f"The office at stake in the buy's race. {_one_of(OFFICES)}."),
    Column("race", "text", "The buy's race, such as `NC Senate` or `NJ-02`."),
)

SIDES = Table("sides", "One row per buy, in the buys' order.", SIDE_COLUMNS)

EXPENDITURES = Table(
    "independent_expenditures",
    "One row per FEC committee, day, race and party helped.",
    (
        COMMITTEE,
        _YEAR,
        Column("day", "date", "The day of the expenditure, where the FEC has it."),
        Column("party", "text", "The party helped. Blank for opposition in a primary."),
        Column("office", "text", "`president`, `us_senate` or `us_house`."),
        Column("state", "text", "The state of the race."),
        Column("district", "text", "The congressional district."),
        Column("amount", "money", "Dollars, less refunds."),
    ),
)
