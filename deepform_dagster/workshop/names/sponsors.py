"""Invented sponsors and spellings to train on, made from the names in the FEC's files."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from deepform_dagster.ledger.fec import Committee
from deepform_dagster.ledger.linking.people import (
    ascii_capitals,
    formal_names,
    nicknames_of,
    parse_person,
)
from deepform_dagster.ledger.linking.sponsor_names import parse_sponsor
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS, PARTIES
from deepform_dagster.schema.states import STATES
from deepform_dagster.workshop.names.slips import as_printed

_FEDERAL = {
    "H": ["Congress", "Congress", "US House", "US Congress", "Con", "House", "CD{district}"],
    "S": ["Senate", "US Senate", "U.S. Senate", "Sen", "US Sen"],
    "P": ["President", "President", "Pres", "US President"],
}
_LOCAL = [
    ["Governor", "Gov"],
    ["State Senate", "Senate", "State Sen"],
    ["State House", "House", "State Rep", "Assembly", "District {district}"],
    ["Attorney General", "AG", "Atty Gen"],
    ["Supreme Court", "Judge", "Justice", "Court of Appeals"],
    ["Mayor"],
    ["Sheriff", "Lake County Sheriff"],
    ["District Attorney", "DA"],
    ["City Council", "Council", "Ward {district}"],
    ["Commissioner", "County Commission", "Lake County"],
]
_PARTY_WORDS = {"D": ["D", "Dem", "Democrat"], "R": ["R", "Rep", "Republican"], "": ["I", "NP"]}
_SPELLINGS = {
    "{first} {last} for {office}": 6,
    "{first} {last} for {office}-{letter}": 3,
    "{first} {last} for {state} {office}": 2,
    "{first} {last} {state} {office} ({letter})": 1,
    "{first} {last} - {office}": 1,
    "{first} {last}": 2,
    "{first} {last}-{letter}": 0.5,
    "{first} {last} {year}": 0.5,
    "{last}, {first}": 1,
    "{last} {first} for {office}": 0.3,
    "{last}, {first} for {office}": 1,
    "{last} for {office}": 3,
    "{last} for {office}-{letter}": 1.5,
    "{last} for {state} {office}": 1,
    "{last}/{party}/{office}": 3,
    "POL/{first} {last}/{office}/{state}/{party}": 4,
    "POL/{first} {last}/{party}/{office}": 2,
    "POL/{initial} {last}/{letter}/{office}/{state}": 3,
    "{official}": 6,
    "WXYZ {first} {last} for {office}": 0.2,
    "{official}-{letter}": 1,
}
_LOCAL_COMMITTEES = [
    *["Friends of {first} {last}", "Committee to Elect {first} {last}", "{last} for {office}"] * 2,
    *("Citizens for {first} {last}", "{first} {last} Campaign", "Citizens for {last}"),
    *("{first} {last} for {state_name}", "{last} for {state_name}", "{first} for {state_name}"),
]
_BACKERS = [
    *("{first} {last} Victory Fund", "{last} PAC", "Veterans for {first} {last}"),
    *("Committee to Defeat {first} {last}", "Americans for {last} PAC", "Nurses for {last}"),
    *("Stop {first} {last}", "{first} {last} Super PAC", "We Stand with {first} {last}"),
]
_PAC = re.compile(r" (?:Pac|Political Action Committee)\b")
_SISTERS = ["Action", "Action Fund", "Victory Fund", "Foundation", "Votes", "Education Fund"]


@dataclass(frozen=True)
class _Candidate:
    givens: Sequence[str]
    last: str
    offices: Sequence[str]
    state: str
    party: str
    district: str
    official: str


def with_some_acronyms(committees: Iterable[Committee], seed: int) -> Iterator[Committee]:
    """Some of the largest groups have registered only their initials."""
    random = Random(seed)
    for committee in committees:
        acronym = parse_sponsor(committee.name).acronym
        is_short = not committee.candidate and 3 <= len(acronym) <= 5 and committee.activity == 1
        yield committee._replace(name=acronym) if is_short and random.random() < 0.05 else committee


class SponsorGenerator:
    def __init__(self, committees: Sequence[Committee], seed: int) -> None:
        self.random = Random(seed)
        self.campaigns = [c for c in committees if c.candidate and "," in c.candidate.name]
        self.surnames = Counter(c.candidate.name.split(",")[0] for c in committees if c.candidate)
        self.groups = [c for c in committees if not c.candidate and 3 < len(c.name) < 60]
        self.names = {parse_sponsor(group.name).words for group in self.groups}

    def table(self, sponsors: int) -> dict[str, str]:
        """The true id of each spelling: a committee's, or an invented one."""
        truth: dict[str, str] = {}
        for number in range(sponsors):
            for spelling, sponsor in self._spellings(f"invented {number}"):
                truth.setdefault(as_printed(spelling, self.random), sponsor)
        return truth

    def _spellings(self, invented: str) -> Iterator[tuple[str, str]]:
        random, draw = self.random, self.random.random()
        count = min(int(random.paretovariate(1.2)), 15)
        if draw < 0.7:
            committee = self._pick(self.campaigns) if draw < 0.35 else None
            candidate = self._federal(committee) if committee else self._local()
            yield from self._campaign(candidate, count, committee.id if committee else invented)
            if random.random() < (0.02 if committee else 0.08):  # a namesake in the same race
                givens = self._local().givens
                namesake = replace(candidate, givens=givens, official="{first} {last} Campaign")
                yield from self._campaign(namesake, 2, f"{invented} namesake", needs="{first}")
            if random.random() < 0.1:
                yield self._fill(random.choice(_BACKERS), candidate), f"{invented} backer"
            return
        group = self._pick(self.groups)
        name, sponsor = group.name.title(), group.id
        if draw > 0.88 and (unregistered := self._relative(name)):
            name, sponsor = unregistered, invented
        elif group.has_parent and (parent := _PAC.split(name)[0]) != name:
            yield parent, f"{invented} parent"
            yield f"{parent} PAC", sponsor
            return
        for _ in range(count):
            yield _group_spelling(name, random), sponsor
        if random.random() < 0.35 and (sister := self._relative(name)):
            yield _group_spelling(sister, random), f"{invented} sister"

    def _campaign(
        self, candidate: _Candidate, count: int, sponsor: str, needs: str = ""
    ) -> Iterator[tuple[str, str]]:
        templates = {text: weight for text, weight in _SPELLINGS.items() if needs in text}
        for template in self.random.choices(list(templates), list(templates.values()), k=count):
            yield self._fill(template, candidate), sponsor

    def _pick(self, committees: Sequence[Committee]) -> Committee:
        while True:
            committee = self.random.choice(committees)
            if 2 * self.random.random() < committee.activity:
                return committee

    def _relative(self, name: str) -> str | None:
        """Another group, with a name that differs in one word."""
        words, other = (
            _PAC.split(name)[0].split(),
            self.random.choice(self.groups).name.title().split(),
        )
        at = self.random.randrange(len(words))
        state = self.random.choice(list(STATES.values())).title()
        relative = self.random.choice(
            [
                [*words[:at], self.random.choice(other), *words[at + 1 :]],
                [*words[:at], self.random.choice(other), *words[at + 1 :]],
                [*words[: at + 1], *other[len(other) // 2 :]],
                [*words[:at], state, *words[at + 1 :]],
                [*words, state],
                [state, *words],
                [other[0], *words],
                [*words, other[-1]],
                [*words, "Action"],
                [*words, self.random.choice(_SISTERS)],
            ]
        )
        parsed = parse_sponsor(" ".join(relative)).words
        if parsed in self.names or parsed == parse_sponsor(name).words:
            return None
        return " ".join(relative)

    def _givens(self, first: str) -> list[str]:
        others = sorted(nicknames_of(first) or formal_names(first))
        return [first, *self.random.sample(others, min(len(others), self.random.random() < 0.4))]

    def _federal(self, committee: Committee) -> _Candidate:
        candidate = committee.candidate
        assert candidate
        person, goes_by = (
            parse_person(ascii_capitals(candidate.name)),
            parse_sponsor(committee.name).person,
        )
        givens = self._givens(person.first)
        if goes_by.first and goes_by.last == person.last:
            givens = [goes_by.first] * 4 + givens[:1]
        return _Candidate(
            givens,
            candidate.name.partition(",")[0],
            _FEDERAL.get(candidate.office, _FEDERAL["H"]),
            candidate.state,
            PARTIES.get(candidate.party, ""),
            candidate.district,
            committee.name.title(),
        )

    def _local(self) -> _Candidate:
        random = self.random
        one, other = (self._federal(random.choice(self.campaigns)) for _ in range(2))
        last = other.last
        if random.random() < 0.9 ** (self.surnames[last] ** 3):  # few share a rare surname
            last = last[: len(last) // 2 + 1] + one.last[len(one.last) // 2 :]
        elif random.random() < 0.1:
            last = one.last
        return _Candidate(
            self._givens(one.givens[0]),
            last,
            random.choice(_LOCAL),
            random.choice(list(STATES)),
            other.party,
            str(random.randint(1, 99)),
            random.choice(_LOCAL_COMMITTEES),
        )

    def _fill(self, template: str, candidate: _Candidate) -> str:
        first = self.random.choice(candidate.givens).title()
        state_name = STATES.get(candidate.state, "America").title()
        values = {
            "first": first,
            "initial": first[:1],
            "last": candidate.last.title(),
            "office": self.random.choice(candidate.offices),
            "state": state_name if self.random.random() < 0.1 else candidate.state,
            "state_name": state_name,
            "party": self.random.choice(_PARTY_WORDS[candidate.party]),
            "letter": _PARTY_WORDS[candidate.party][0],
            "district": candidate.district,
            "year": "2020",
        }
        template = template.replace("{official}", candidate.official)
        for name, value in values.items():
            template = template.replace(f"{{{name}}}", value)
        return template


def _group_spelling(name: str, random: Random) -> str:
    bare = re.sub(r"(?i),? (?:Pac|Inc\.?|Political Action Committee|Super Pac)$| \(.*", "", name)
    words, parsed = bare.split(), parse_sponsor(name)
    spellings = {
        name: 8,
        bare: 4,
        f"{bare} PAC": 2,
        f"POL/{bare} PAC": 2,
        f"ISS/{bare}": 2,
        f"{bare} IE": 0.5,
        f"{bare} 2020": 0.2,
        f"{bare}-{random.choice(['Issue', 'Political', 'Federal', 'TV', 'Natl'])}": 0.4,
    }
    if len(words) > 2 and words[-1].upper() in GENERIC_WORDS:
        spellings[" ".join(words[:-1])] = 2
    if long := [word for word in words if len(word) > 7 and len(words) > 1]:
        word = random.choice(long)
        spellings[name.replace(word, word[: random.randint(3, 5)])] = 2
        spellings[name.replace(word, word[0] + re.sub("[aeiou]", "", word[1:]))] = 1
    if len(parsed.acronym) > 2:
        spellings |= {parsed.acronym: 0.8, f"{parsed.acronym} {bare}": 0.3}
        spellings[f"{bare} ({parsed.acronym})"] = 0.3
    return random.choices(list(spellings), list(spellings.values()))[0]
