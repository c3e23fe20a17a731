"""Gives each sponsor its type, party, candidate and race. What is not clear stays blank."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.expenditures import OFFICES
from deepform_dagster.ledger.fec import Committee, FecCandidate, campaign_key, party_code
from deepform_dagster.ledger.linking.dictionary import is_only_a_word
from deepform_dagster.ledger.linking.people import (
    Person,
    ascii_capitals,
    is_given_name,
    parse_person,
)
from deepform_dagster.ledger.linking.spellings import completing_buyer
from deepform_dagster.ledger.linking.sponsor_names import parse_sponsor
from deepform_dagster.ledger.places.markets import main_states
from deepform_dagster.ledger.printable import person_as_printed
from deepform_dagster.ledger.profiles.filings import Folder, folder_hints, product_hints
from deepform_dagster.ledger.profiles.names import PrintedNames
from deepform_dagster.ledger.profiles.outside_groups import Expenditures
from deepform_dagster.ledger.profiles.races import FEDERAL, Race, agreed, agreed_race
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.sponsors import PROFILES
from deepform_dagster.schema.table import Row

_NAMED = ("sponsor_id", "sponsor", "fec_committee_id", "fec_candidate_id")


@dataclass
class _Filed:
    """What a sponsor's documents of one election hold."""

    spellings: set[str] = field(default_factory=set)
    folders: set[Folder] = field(default_factory=set)
    products: set[str] = field(default_factory=set)
    places: set[tuple[str | None, str | None]] = field(default_factory=set)

    @property
    def state(self) -> str | None:
        """The only state that all of its stations serve."""
        served = [states for place in self.places if (states := main_states(*place))]
        return agreed(frozenset.intersection(*served)) if served else None


def profile_sponsors(documents: pa.Table, spellings: pa.Table, references: References) -> pa.Table:
    """Gives PROFILES for every year in which a sponsor has a document or a buy."""
    named = {
        row[0]: dict(zip(_NAMED, row, strict=True)) for row in distinct_rows(spellings, _NAMED)[0]
    }
    expenditures = Expenditures(references.expenditures, spellings["fec_committee_id"])
    rows = []
    for (sponsor_id, year), filed in sorted(_filed(documents).items()):
        row = named[sponsor_id] | {"election_year": year}
        key = campaign_key(row["fec_committee_id"], row["fec_candidate_id"])
        committee = references.committees.get(key) or references.committees.get(
            row["fec_committee_id"]
        )
        rows.append(row | _profile(row, filed, committee, expenditures))
    return PROFILES.from_rows(rows)


def profiles_for(table: pa.Table, profiles: pa.Table) -> pa.Table:
    """The profile for each row's `sponsor_id` and `election_year`, blank where there is none."""
    own, known = (
        pc.binary_join_element_wise(each["sponsor_id"], each["election_year"], " ")
        for each in (table, profiles)
    )
    return profiles.take(pc.index_in(own, known.combine_chunks()))


def _filed(documents: pa.Table) -> dict[tuple[str, str], _Filed]:
    documents = documents.filter(pc.field("sponsor_id").is_valid())
    filed: dict[tuple[str, str], _Filed] = defaultdict(_Filed)

    def each(*columns: str) -> Iterator[tuple[_Filed, list[Any]]]:
        names = ["sponsor_id", "election_year", "buy_election_year", *columns]
        for sponsor_id, year, buy_year, *values in distinct_rows(documents, names)[0]:
            yield from ((filed[sponsor_id, own], values) for own in {year, buy_year or year})

    for own, (advertiser, buyer) in each("advertiser", "buyer"):
        own.spellings.update(
            filter(None, [advertiser, completing_buyer(advertiser or "", buyer or "")])
        )
    for own, folder in each(*Folder._fields):
        own.folders.update([Folder(*folder)] if any(folder) else [])
    for own, products in each("product"):
        own.products.update(filter(None, products))
    for own, (market, state) in each("market", "state"):
        own.places.add((market, state))
    return filed


def _profile(
    row: Row, filed: _Filed, committee: Committee | None, expenditures: Expenditures
) -> Row:
    printed = PrintedNames(sorted(filed.spellings))
    if committee and committee.candidate:
        return _registered_candidate(committee, printed, row["election_year"])
    folders = [folder for folder in filed.folders if folder.is_of(filed.spellings)]
    by_folder = folder_hints(folders, row["sponsor"])
    by_product = product_hints(filed.products, row["sponsor"])
    sponsor_type = printed.sponsor_type(by_folder.filed_as or by_product.filed_as)
    if committee:
        sponsor_type = _registered_type(committee, sponsor_type)
    if sponsor_type == "candidate":
        return _candidate(printed, folders, filed)
    parties = {
        "fec": party_code(committee.party) if committee and committee.is_party else None,
        "name": printed.party(sponsor_type),
        "expenditures": expenditures.party(row["fec_committee_id"], row["election_year"]),
        "folder": by_folder.party,
        "product": by_product.party,
    }
    profile = {"sponsor_type": sponsor_type}
    if sponsor_type == "ballot_measure":
        return profile | {"state": filed.state}
    if sponsor_type == "party" and (campaign := printed.coordinated_with()):
        federal = Folder("Federal", None, printed.committee_office, None, None)
        profile = _candidate(campaign, [federal], filed) | profile
    return profile if sponsor_type == "other" else profile | _party(parties)


def _registered_type(committee: Committee, by_name: str) -> str:
    if committee.is_party:
        return "party"
    if committee.designation == "J":  # it raises money for several others
        return "other"
    if committee.kind in OFFICES:  # a campaign whose candidate the FEC's file lacks
        return "candidate"
    return "ballot_measure" if by_name == "ballot_measure" else "outside_group"


def _party(parties: dict[str, str | None]) -> Row:
    """The best source that gives one. The station's own two must agree."""
    given = {basis: party for basis, party in parties.items() if party}
    if given.keys() == {"folder", "product"} and not agreed(given.values()):
        given = {}
    basis = next(iter(given), None)
    return {"party": given.get(basis or ""), "party_basis": basis}


def _registered_candidate(committee: Committee, printed: PrintedNames, year: str) -> Row:
    election = int(year) if year.isdecimal() else committee.runs[-1].election_year
    run = min(reversed(committee.runs), key=lambda run: abs(run.election_year - election))
    office = OFFICES.get(run.office)
    district = run.district.zfill(2) if run.district.isdecimal() else None
    if run.election_year != election:
        is_same_map = (run.election_year - 2) // 10 == (election - 2) // 10
        district = printed.race(True).district or (district if is_same_map else None)
    race = Race().completed_by(Race(office, run.state, district))
    name = _known_name(run, committee, printed)
    parties = {
        "fec": party_code(run.party),
        "name": printed.party("candidate") if run.party in ("", "UNK") else None,
    }
    return {"sponsor_type": "candidate", "candidate": name} | _party(parties) | _race_columns(race)


def _known_name(run: FecCandidate, committee: Committee, printed: PrintedNames) -> str:
    """The candidate's surname as registered, with the given name that their own ads use."""
    person, surname = parse_person(ascii_capitals(run.name)), run.name.partition(",")[0]
    own = parse_sponsor(committee.name).person
    if own.first == person.first and own.last in person.middle.split():  # an earlier surname
        return person_as_printed(own, committee.name)
    used = (own, *(name.person for name in printed.names))
    known = next((each for each in used if _gives_given_name(each, person, surname)), Person())
    titled = re.findall(
        "[A-Z]+", ascii_capitals(committee.name)
    )  # JANE4CONGRESS, for DOE, MARY JANE
    given = [word for word in (person.first, *person.middle.split()) if word[1:]]
    if not (given or own.first) and own.last != person.last:  # JANE FOR OHIO, for DOE, M.
        given = [own.last]
    first = known.first or min(given or [person.first], key=lambda word: word not in titled)
    middle = [
        w for w in given[1:] if w != first and (w in known.middle or w in ascii_capitals(surname))
    ]
    return person_as_printed(Person(person.last, first, " ".join(middle)), f"{first} {surname}")


def _gives_given_name(used: Person, registered: Person, surname: str) -> bool:
    """False where the word before the surname is part of it, or a slogan's: TASK FORCE DOE."""
    if used.last != registered.last or len(used.first) < 2:
        return False
    is_slogan = is_only_a_word(used.first) and not is_given_name(used.first)
    return not is_slogan and used.first not in re.findall("[A-Z]+", ascii_capitals(surname))


def _candidate(printed: PrintedNames, folders: list[Folder], filed: _Filed) -> Row:
    """One whom the FEC's files do not have."""
    buyers = PrintedNames(sorted({folder.buyer for folder in folders if folder.buyer}))
    by_product = product_hints(filed.products, "")
    level = agreed(folder.level for folder in folders if folder.level != "issue")
    office = agreed_race([agreed_race(folder.race for folder in folders), by_product.race]).office
    is_federal = level == "federal" if level else office in FEDERAL if office else None
    race = printed.race(is_federal)
    for hint in agreed_race(f.race for f in folders), buyers.race(is_federal), by_product.race:
        race = race.completed_by(hint)
    # A governor's folder is under State too.
    race = race.completed_by(Race("local" if level == "local" else None))
    race = race.completed_by(Race(state=filed.state if race.office else None))
    parties = {
        "name": printed.party("candidate"),
        "folder": buyers.party("candidate"),
        "product": by_product.party,
    }
    # Stations tag judges with a party even where the ballot gives them none.
    party = {} if printed.is_for_judge else _party(parties)
    return (
        {"sponsor_type": "candidate", "candidate": _fullest(printed, buyers)}
        | party
        | _race_columns(race)
    )


def _fullest(printed: PrintedNames, buyers: PrintedNames) -> str | None:
    people = [
        (name.person, text)
        for each in (printed, buyers)
        for name, text in zip(each.names, each.spellings, strict=True)
        if name.person.last
        and (each is printed or name.person.last in {n.person.last for n in printed.names})
    ]
    uses = Counter(person for person, _ in people)
    best = max(
        people,
        key=lambda p: (min(len(p[0].first), 2), uses[p[0]], not p[1].isupper()),
        default=None,
    )
    return best and person_as_printed(*best)


def _race_columns(race: Race) -> Row:
    return race._asdict() | {"race": race.name}
