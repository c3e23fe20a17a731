"""Gives each buy its party, office and race."""

from collections import defaultdict
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.arrow import conformed
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.linking.people import ascii_capitals
from deepform_dagster.ledger.linking.sponsor_names import without_race_tag
from deepform_dagster.ledger.linking.sponsor_text import without_codes
from deepform_dagster.ledger.places.markets import main_states, states_reached
from deepform_dagster.ledger.profiles.filings import Folder, folder_hints, product_hints
from deepform_dagster.ledger.profiles.names import PrintedNames
from deepform_dagster.ledger.profiles.outside_groups import Expenditures
from deepform_dagster.ledger.profiles.races import Race, agreed, agreed_race, race_in
from deepform_dagster.ledger.profiles.sponsors import profiles_for
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.sponsors import SIDES
from deepform_dagster.schema.table import Row

_PROFILE = ("sponsor", "party", "party_basis", "fec_committee_id")
_BUY = ("buy_id", "election_year", "market", "state", "flight_from", "flight_to")


def describe_buys(
    buys: pa.Table, documents: pa.Table, profiles: pa.Table, references: References
) -> pa.Table:
    """Gives SIDES for the buys. A candidate's follow its profile; a group's vary buy by buy."""
    own = profiles_for(buys, profiles)
    sides = conformed(own, SIDES)
    is_open = pc.and_(
        pc.is_in(own["sponsor_type"], pa.array(["outside_group", "party"])), own["office"].is_null()
    ).combine_chunks()
    groups = pa.table({n: buys[n] for n in _BUY} | {n: own[n] for n in _PROFILE}).filter(is_open)
    if not len(groups):
        return sides
    filed = documents.filter(pc.is_in(documents["buy_id"], groups["buy_id"].combine_chunks()))
    folders, products, tagged = defaultdict(set), defaultdict(set), defaultdict(set)
    columns = ["buy_id", "advertiser", "product", *Folder._fields]
    for buy_id, advertiser, product, *listed in distinct_rows(filed, columns)[0]:
        if any(listed) and Folder(*listed).is_of([advertiser or listed[1] or ""]):
            folders[buy_id].add(Folder(*listed))
        if product:
            products[buy_id].add(product)
        if race := _race_after(advertiser or ""):
            tagged[buy_id].add(race)
    expenditures = Expenditures(references.expenditures, groups["fec_committee_id"])
    found = SIDES.from_rows(
        _side(
            buy,
            folders.get(buy["buy_id"], set()),
            products.get(buy["buy_id"], set()),
            tagged.get(buy["buy_id"], set()),
            expenditures,
        )
        for buy in groups.to_pylist()
    )
    changed = {
        name: pc.replace_with_mask(
            sides[name].combine_chunks(), is_open, found[name].combine_chunks()
        )
        for name in ("party", "office", "race")
    }
    return conformed(sides, SIDES, **changed)


def _race_after(advertiser: str) -> Race | None:
    """The race that a station has added to a group's name."""
    text = without_codes(advertiser)
    tag = text.removeprefix(without_race_tag(text))
    return race_in(ascii_capitals(tag)) if tag else None


def _side(
    buy: Row,
    folders: set[Folder],
    products: set[str],
    tagged: set[Race],
    expenditures: Expenditures,
) -> Row:
    """The buy's own papers name its race best, and the FEC's files its side."""
    place, committee = (
        (buy["market"], buy["state"]),
        (buy["fec_committee_id"], buy["election_year"]),
    )
    hints = product_hints(products, buy["sponsor"]), folder_hints(folders, buy["sponsor"])
    reached = states_reached(*place)
    # A code such as IN-20 is not a race if the station is nowhere near Indiana.
    races = *(hint.race for hint in hints), agreed_race(tagged)
    printed = [race for race in races if not (race.state and reached) or race.state in reached]
    spent_on = expenditures.race(*committee, reached, _flight(buy))
    race = Race()
    for each in *printed, spent_on, Race(PrintedNames([buy["sponsor"]]).committee_office):
        race = race.completed_by(each)
    if race.office:
        race = race.completed_by(Race(state=agreed(main_states(*place))))
    party = buy["party"] if buy["party_basis"] in ("fec", "name") else None
    party = party or (race.name and expenditures.party(*committee, race)) or buy["party"]
    return {
        "party": party or agreed(h.party for h in hints),
        "office": race.office,
        "race": race.name,
    }


def _flight(buy: Row) -> tuple[date, date] | None:
    first, last = buy["flight_from"] or buy["flight_to"], buy["flight_to"] or buy["flight_from"]
    return (first, last) if first else None
