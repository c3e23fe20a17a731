"""Invented donors and their contributions, with the true id of each. No real gift is used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

import pyarrow as pa

from deepform_dagster.ledger.linking.people import Person, nicknames_of
from deepform_dagster.schema.states import STATES
from deepform_dagster.schema.table import Row
from deepform_dagster.workshop.names.slips import mistyped

_OCCUPATIONS = [
    *(["ATTORNEY", "LAWYER"], ["PHYSICIAN", "DOCTOR", "MD"], ["TEACHER", "EDUCATOR"]),
    *(["ENGINEER", "SOFTWARE ENGINEER"], ["CEO", "PRESIDENT", "EXECUTIVE"], ["PROFESSOR"]),
    *(["CONSULTANT"], ["NURSE", "RN", "REGISTERED NURSE"], ["SALES", "SALES MANAGER"]),
    *(["OWNER", "BUSINESS OWNER"], ["MANAGER"], ["ACCOUNTANT", "CPA"], ["REALTOR", "REAL ESTATE"]),
    *(["WRITER", "AUTHOR"], ["FARMER"], ["ARCHITECT"], ["ANALYST"], ["DRIVER", "TRUCK DRIVER"]),
]
_BUSINESSES = ["GROUP", "MEDICAL CENTER", "UNIVERSITY", "& CO", "LAW FIRM", "SYSTEMS", "SCHOOLS"]
_TOWNS = ["VILLE", " CITY", "TON", " FALLS", "BURG", " BEACH", " PARK"]


@dataclass(frozen=True)
class _Home:
    city: str
    state: str
    zip: str


@dataclass(frozen=True)
class _Donor:
    person: Person
    nickname: str
    home: _Home
    employer: str
    occupations: Sequence[str]


def generate_contributions(names: Sequence[Person], rows: int, seed: int) -> pa.Table:
    """Given names and surnames are drawn apart, as often as they occur in `names`."""
    random = Random(seed)
    gifts = list(islice(_Population(names, random).contributions(), rows))
    random.shuffle(gifts)
    return pa.Table.from_pylist(gifts)


class _Population:
    def __init__(self, names: Sequence[Person], random: Random) -> None:
        self.random = random
        self.names = [name for name in names if len(name.first) > 1]
        self.towns = [
            (self._surname() + random.choice(_TOWNS), random.choice(list(STATES)), 1000 + 24 * n)
            for n in random.sample(range(4000), 4000)
        ]
        self.employers = [f"{self._surname()} {random.choice(_BUSINESSES)}" for _ in range(20_000)]

    def contributions(self) -> Iterator[Row]:
        for number, donor in enumerate(self._donors()):
            for _ in range(min(int(self.random.paretovariate(1.1)), 40)):
                yield self._filed(donor) | {"true_id": str(number)}
                donor = self._later(donor)

    def _donors(self) -> Iterator[_Donor]:
        while True:
            yield (head := self._donor(self._surname(), self._home()))
            if self.random.random() < 0.2:  # a spouse, who may share the family firm
                spouse = self._donor(head.person.last, head.home)
                yield replace(spouse, employer=self.random.choice([spouse.employer, head.employer]))
            if self.random.random() < 0.01:
                junior = replace(head.person, generation="JR")
                yield replace(self._donor("", head.home), person=junior, nickname=head.nickname)
            if self.random.random() < 0.03:  # a namesake, perhaps across town
                other = self._donor("", self.random.choice([self._home(), self._nearby(head.home)]))
                yield replace(
                    other,
                    person=replace(head.person, middle=other.person.middle),
                    nickname=head.nickname,
                )
            if self.random.random() < 0.02:  # a neighbor whose given name is a letter away
                other = self._donor(head.person.last, self._nearby(head.home, 0))
                first = self.random.choice("BDJKLMRST") + head.person.first[1:]
                yield replace(other, person=replace(other.person, first=first), nickname=first)

    def _nearby(self, home: _Home, most: int = 4) -> _Home:
        zip_code = int(home.zip[:5]) + self.random.randint(min(most, 1), most)
        return replace(home, zip=f"{zip_code:05}{self._home().zip[5:]}")

    def _skewed(self, count: int) -> int:
        """A few towns and employers hold many people."""
        return int(count ** self.random.random()) - 1

    def _surname(self) -> str:
        one, other = (self.random.choice(self.names).last for _ in range(2))
        return one if self.random.random() < 0.7 else one[:3] + other[3:]

    def _home(self) -> _Home:
        rank = self._skewed(len(self.towns))
        city, state, first_zip = self.towns[rank]
        zip_code = first_zip + self.random.randrange(max(1, 24 - rank // 10))
        return _Home(city, state, f"{zip_code:05}{self.random.randrange(1, 10_000):04}")

    def _donor(self, last: str, home: _Home) -> _Donor:
        first, middle = (self.random.choice(self.names).first for _ in range(2))
        nickname = self.random.choice(sorted(nicknames_of(first)) or [first])
        donor = _Donor(Person(last, first, middle), nickname, home, "RETIRED", ["RETIRED"])
        return donor if self.random.random() < 0.35 else self._hired(donor)

    def _hired(self, donor: _Donor) -> _Donor:
        employer = self.employers[self._skewed(len(self.employers))]
        occupations = donor.occupations
        if donor.employer == "RETIRED" or self.random.random() < 0.4:
            occupations = self.random.choice(_OCCUPATIONS)
        employer = employer if self.random.random() < 0.85 else "SELF-EMPLOYED"
        return replace(donor, employer=employer, occupations=occupations)

    def _later(self, donor: _Donor) -> _Donor:
        draw = self.random.random()
        if draw < 0.01:
            return replace(donor, home=self._home())
        if draw < 0.025:  # across town
            return replace(donor, home=self._nearby(donor.home))
        if draw < 0.035:
            return replace(donor, employer="RETIRED", occupations=["RETIRED"])
        return self._hired(donor) if draw < 0.06 and donor.employer != "RETIRED" else donor

    def _filed(self, donor: _Donor) -> Row:
        """One gift, as a committee's clerk typed it."""
        random, person, home = self.random, donor.person, donor.home
        [first] = random.choices([person.first, donor.nickname, person.first[0]], [85, 13, 2])
        [middle] = random.choices(["", person.middle[0], person.middle], [65, 28, 7])
        given = f"{first} {middle}".strip()
        suffix = person.generation if random.random() < 0.7 else ""
        name = random.choice([f"{person.last}, {given}"] * 3 + [f"{given} {person.last}"])
        employers = [donor.employer, f"{donor.employer} INC", donor.employer.split()[0], "N/A"]
        cells = {
            "name": f"{name} {suffix}".strip(),
            "city": home.city,
            "state": home.state,
            "zip": home.zip[: random.choice([5, 9])],
            "employer": random.choices(employers, [72, 10, 8, 10])[0],
            "occupation": random.choice([donor.occupations[0], *donor.occupations]),
        }
        for field in ("name", "city", "employer"):
            if random.random() < 0.03:
                cells[field] = mistyped(cells[field], random).upper()
        blank = {field: None for field in list(cells)[1:] if random.random() < 0.03}
        return cells | blank
