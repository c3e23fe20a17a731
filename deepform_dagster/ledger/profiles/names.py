"""What a sponsor's printed names say of it: its type, party and race."""

import re
from collections.abc import Sequence

from deepform_dagster.ledger.linking.dictionary import is_only_a_word
from deepform_dagster.ledger.linking.people import is_given_name
from deepform_dagster.ledger.linking.sponsor_names import (
    Campaign,
    SponsorName,
    parse_sponsor,
    sounds_like_a_person,
)
from deepform_dagster.ledger.linking.sponsor_text import spaced, without_codes
from deepform_dagster.ledger.linking.vocabulary import (
    ANY_STATE,
    COMMITTEE_OFFICES,
    PARTY_COMMITTEES,
)
from deepform_dagster.ledger.profiles.races import Race, agreed, agreed_race

_PARTIES = {"D": "DEM", "R": "REP"}
# After a hyphen, stations use I for an issue ad.
_MINOR_PARTY = re.compile(
    r"(?<=\w [/(] )(?:I|IND|INDEPENDENT|LIB|LIBERTARIAN|GRE)(?= /|$)"
    r"|(?<= - )(?:IND|INDEPENDENT|LIB|LIBERTARIAN)$"
)
_SIDE = r"(?P<side>DEMOCRAT(?:IC|S)?|DFL|REPUBLICANS?|GOP|LIBERTARIAN)"
_NATIONAL_COMMITTEE = re.compile(
    rf"(?P<side>{'|'.join(PARTY_COMMITTEES)})\b(?: [-/(] (?P<for>.+))?"
)
_PARTY = re.compile(
    rf"\b{_SIDE} (?:\w+ )?(?:PARTY|CAUCUS|(?:CAMPAIGN|CENTRAL|EXECUTIVE|STATE|COUNTY) COMMITTEE)\b"
    rf"|^(?:(?:{ANY_STATE}|\w+ COUNTY|HOUSE|SENATE|ASSEMBLY) )+{_SIDE.replace('side', 'own')}"
    r"(?: COMMITTEE| CAUCUS| VICTORY(?: FUND)?)?$"
)
_OTHER_PARTY = re.compile(rf"(?<!\bTEA) PARTY(?: OF (?:{ANY_STATE}))?$")
# Associations of a party's officeholders, which are outside groups in law.
_OFFICEHOLDERS = re.compile(
    rf"^{_SIDE} (?:GOVERNORS|ATTORNEYS? GENERALS?|STATE LEADERSHIP|LEGISLATIVE|LIEUTENANT|MAYORS)\b"
)
_AGENCY = re.compile(
    r"\b(?:DEPARTMENT OF|BOARD OF ELECTIONS?|CENSUS|OFFICE OF)\b|^(?:CITY|STATE|COUNTY) OF\b"
    rf"|\bCOUNTY ELECTIONS?\b|^(?:{ANY_STATE}) SEC\w* OF STATE$"
)
# Words that make a name a cause's, though it may start like a person's.
_CAUSES = re.compile(
    r"\b(?:SCHOOLS?|PARKS|LIBRAR(?:Y|IES)|KIDS|CHILDREN|FAMILIES|EDUCATION|TRANSIT|JOBS|HEALTH"
    r"|HOSPITALS?|CENTER|BANK|ENERGY|GROUP|COMPANY|MEDIA|BETTER|SAFE|FAIR|RESPONSIBLE|ONE|NATION"
    r"|FUTURE|FORWARD|MATTERS|FIRST|UNITED|FREEDOM|LIBERTY|VALUES|NOW|LIFE|RIGHTS|VOTES)\b"
)
_FOR_A_PLACE = re.compile(rf"(\w+)(?: \w+)?(?<!ANS) FOR (?:{ANY_STATE}|AMERICA)\b")
_OFFICES = {
    "president": "president",
    "senate": "us_senate",
    "house": "us_house",
    "governor": "governor",
    **dict.fromkeys(["lieutenant_governor", "attorney_general", "secretary_of_state"], "state"),
    **dict.fromkeys(["state_senate", "state_house"], "state"),
    **dict.fromkeys(["council", "prosecutor", "sheriff", "mayor"], "local"),
}
_STATE_BODY = re.compile(
    rf"\b(?:SUPREME|APPEALS?|APPELLATE|PSC|PUBLIC SERVICE|AUDITOR GENERAL|INSURANCE|RAILROAD"
    rf"|(?:STATE|{ANY_STATE}) (?:AUD|TREAS|COMPTROLLER|CONTROLLER|SUPERINTENDENT)\w*)\b"
)
_LOCAL_BODY = re.compile(
    r"\b(?:COUNTY|CITY|PARISH|SCHOOL BOARD|FAMILY COURT|PROBATE)\b|\w{4} CO \w"
)
_CHAMBERS = {"senate": "us_senate", "house": "us_house"}


class PrintedNames:
    """All of one sponsor's spellings. The linker has seen to it that they do not conflict."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self.spellings = spellings
        self.names = [parse_sponsor(each) for each in spellings]
        self._texts = [spaced(without_codes(each)) for each in spellings]

    def _search(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return next(filter(None, map(pattern.search, self._texts)), None)

    def sponsor_type(self, filed_as: str | None) -> str:
        """`filed_as` is what folders or product lines say: `issue`, or a level of candidate."""
        if any(name.is_measure for name in self.names):
            return "ballot_measure"
        sure = [
            pair
            for pair in zip(self.names, self._texts, strict=True)
            if pair[0].campaign == Campaign.SURE
        ]
        if any("office" in name.traits or "ELECT " in text for name, text in sure):
            return "candidate"
        is_national = any(map(_NATIONAL_COMMITTEE.match, self._texts))
        if is_national or self._search(_PARTY) or self._search(_OTHER_PARTY):
            return "party"
        if self._search(_AGENCY):
            return "other"
        if all(name.campaign == Campaign.GROUP for name in self.names):
            return "outside_group"
        is_tagged = any(re.match(r"\W*ISS(?:UES?)?\b", each, re.I) for each in self.spellings)
        if filed_as == "issue" or is_tagged:
            return "outside_group"
        # Stations also file groups under the federal race that their ads are about.
        is_candidate = filed_as not in (None, "federal") and not self._search(_CAUSES)
        is_candidate |= any(map(_looks_like_a_campaign, self.names, self._texts))
        return "candidate" if is_candidate else "outside_group"

    def party(self, sponsor_type: str) -> str | None:
        if sponsor_type == "candidate":
            major = (_PARTIES[p] for name in self.names for p in name.traits.get("party", ()))
            tags = (found[0] for text in self._texts if (found := _MINOR_PARTY.search(text)))
            return agreed([*major, *({"I": "IND", "L": "LIB", "G": "GRE"}[tag[0]] for tag in tags)])
        matches = (_NATIONAL_COMMITTEE.match(t) or _PARTY.search(t) for t in self._texts)
        found = next(filter(None, matches), None) or self._search(_OFFICEHOLDERS)
        side = found and (found["side"] or found["own"])
        return {"D": "DEM", "L": "LIB"}.get(side[0], "REP") if side else None

    @property
    def is_for_judge(self) -> bool:
        return self._offices() == {"judge"}

    def coordinated_with(self) -> "PrintedNames | None":
        """The candidate's part of `DSCC / Doe for Senate`."""
        found = filter(None, map(_NATIONAL_COMMITTEE.match, self._texts))
        parts = [each["for"] for each in found if each["for"]]
        campaigns = [
            part
            for part, name in zip(parts, map(parse_sponsor, parts), strict=True)
            if name.campaign > Campaign.NO_SIGN or sounds_like_a_person(name.person)
        ]
        return PrintedNames(campaigns) if campaigns else None

    @property
    def committee_office(self) -> str | None:
        """The office that a national party's committee exists for, such as the DSCC's."""
        found = filter(None, map(_NATIONAL_COMMITTEE.match, self._texts))
        return agreed(COMMITTEE_OFFICES.get(each["side"]) for each in found)

    def race(self, is_federal: bool | None) -> Race:
        """`is_federal` settles a bare "Senate" or "House", which a state has too."""
        offices = self._offices()
        office = agreed(_OFFICES.get(each, "?") for each in offices)
        if len(offices) == 2 and is_federal is not None:
            office = agreed(map(_CHAMBERS.get, offices)) if is_federal else "state"
        elif office == "?" or len(offices) > 2:
            office = "state" if self._search(_STATE_BODY) else None
            office = office or ("local" if self._search(_LOCAL_BODY) else None)
        printed = (
            Race(office, agreed(name.traits.get("state", ())), _district(name))
            for name in self.names
        )
        return Race().completed_by(agreed_race(printed))

    def _offices(self) -> frozenset[str]:
        given = [name.traits["office"] for name in self.names if "office" in name.traits]
        return frozenset.intersection(*given) if given else frozenset()


def _district(name: SponsorName) -> str | None:
    return None if name.district is None else f"{name.district:02}"


def _looks_like_a_campaign(name: SponsorName, text: str) -> bool:
    if name.campaign == Campaign.GROUP or _CAUSES.search(text):
        return False
    person = name.person
    is_person = sounds_like_a_person(person)
    if name.campaign == Campaign.NO_SIGN:
        return is_person or bool(person.generation) or "CAMPAIGN" in name.words[2:]
    start = _FOR_A_PLACE.match(text)
    is_for_a_state = bool(
        start and not (is_only_a_word(start[1]) and (person.first or start[1][-1] == "S"))
    )
    is_alone = not person.first and (is_given_name(person.last) or bool(name.year))
    return (
        name.campaign == Campaign.SURE
        or is_person
        or is_for_a_state
        or is_alone
        or "party" in name.traits
    )
