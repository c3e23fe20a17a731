"""The side and the race that an outside group's independent expenditures show."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.profiles.races import Race

T = TypeVar("T")

_CLEAR_SHARE = 0.9
_LEAST_DOLLARS = 1000
# An expenditure bears the day of the payment, which comes before the flight, or of the first spot.
_BEFORE, _AFTER = timedelta(21), timedelta(7)


class _Spent(NamedTuple):
    day: date | None
    party: str | None
    race: Race
    amount: float


def _clear(amounts: Iterable[tuple[T | None, float]]) -> T | None:
    """The value that has nearly all of the dollars."""
    totals: dict[T | None, float] = defaultdict(float)
    for value, amount in amounts:
        totals[value] += amount
    best = max(totals, key=totals.__getitem__, default=None)
    whole = sum(amount for amount in totals.values() if amount > 0)
    return best if totals and totals[best] >= max(_LEAST_DOLLARS, _CLEAR_SHARE * whole) else None


class Expenditures:
    def __init__(self, table: pa.Table, committees: pa.ChunkedArray) -> None:
        """Keeps only the committees that are asked about."""
        table = table.filter(pc.is_in(table["fec_committee_id"], committees.unique()))
        self._spent: dict[tuple[str | None, str], list[_Spent]] = defaultdict(list)
        for committee, year, day, party, *race, amount in zip(
            *table.to_pydict().values(), strict=True
        ):
            self._spent[committee, year].append(_Spent(day, party, Race(*race), float(amount)))
        # A large group has thousands of buys, which ask the same few questions.
        self.party = cache(self._party)
        self.race = cache(self._race)
        self._within = cache(self._in_reach)

    def _party(self, committee: str | None, year: str, race: Race | None = None) -> str | None:
        """The party that its dollars help in the election, or in one race of it."""
        spent = [e for e in self._spent.get((committee, year), ()) if race in (None, e.race)]
        sided = [(each.party, each.amount) for each in spent if each.party]
        # A few dollars for one party say little beside millions against a primary's candidates.
        is_telling = 10 * sum(amount for _, amount in sided) >= sum(each.amount for each in spent)
        return _clear(sided) if is_telling else None

    def _in_reach(self, committee: str | None, year: str, states: frozenset[str]) -> list[_Spent]:
        spent = self._spent.get((committee, year), [])
        return [e for e in spent if e.race.state in states or e.race.office == "president"]

    def _race(
        self,
        committee: str | None,
        year: str,
        states: frozenset[str],
        flight: tuple[date, date] | None,
    ) -> Race:
        """The race on which it spent around the flight, among those that the station reaches."""
        spent = self._within(committee, year, states)
        first, last = (flight[0] - _BEFORE, flight[1] + _AFTER) if flight else (date.max, date.min)
        timely = [each for each in spent if each.day and first <= each.day <= last]
        race = _clear((each.race, each.amount) for each in timely or spent)
        if race and race.office == "president" and not (timely and states):
            # Every station reaches that race, so only a group that does nothing else is clear.
            race = _clear((e.race, e.amount) for e in self._spent[committee, year])
            return race if race and race.office == "president" else Race()
        return race or Race()
