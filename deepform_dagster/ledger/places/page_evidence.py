"""Finds the licensed station that a page means by what it prints."""

import re
from dataclasses import dataclass
from functools import cached_property

from deepform_dagster.ledger.places.facilities import RADIO, Facilities, Place, letters_of
from deepform_dagster.ledger.places.markets import main_states, market_named, states_reached
from deepform_dagster.schema.kinds import KINDS_WITH_LINES
from deepform_dagster.schema.places import Clue, clues_in

_CODE = re.compile(r"([KW]\d\d[A-Z]{2}|[A-Z]{3,5})(?:[- ]?(AM|FM)\b)?(?![A-Z])")
_CALL_LETTERS = re.compile(r"(?!WWW$)[KW][A-Z]{2,3}")
_STRONG = 2  # what one call sign, web address, market or studio's city is worth


def printed_codes(station: str | None) -> list[tuple[str, str]]:
    """The letters and band of each station in `KECI+KCFW`, `WNEP2` or `WBZ-AM`."""
    parts = (_CODE.match(part.strip()) for part in re.split("[+/,&]", (station or "").upper()))
    return [(part[1], part[2] or "") for part in parts if part]


@dataclass(frozen=True)
class PageEvidence:
    station: str | None
    clues: str | None
    kind: str | None
    is_scanned: bool | None
    facilities: Facilities

    @property
    def is_stations_own(self) -> bool:
        """A rep firm's or agency's letterhead says nothing of where the station is."""
        return self.kind != "rep_order"

    def said(self, *kinds: str) -> list[str]:
        return [value for kind, value in self._clues if kind in kinds]

    @cached_property
    def _clues(self) -> list[Clue]:
        return clues_in(self.clues)

    @cached_property
    def code(self) -> tuple[str, str]:
        """A pair takes its first station."""
        return next(iter(printed_codes(self.station)), ("", ""))

    @cached_property
    def studio(self) -> tuple[str, str] | None:
        addresses = self.said("studio") if self.is_stations_own else []
        return (addresses[0][:-3], addresses[0][-2:]) if addresses else None

    def market_in(self, state: str | None) -> str | None:
        """The market that the page prints, else its studio's, if that reaches the state."""
        texts = self.said("market", "beside") if state else self.said("market")
        market = next(filter(None, (market_named(text, state) for text in texts)), None)
        if not market and self.studio and self.studio[1] == state:
            market = self.facilities.market_of_city(*self.studio)
        return market

    def resolve(self) -> Place | None:
        """The station, or None where the page leaves a choice."""
        if not self.facilities.table:
            return self._without_table()
        exact = self._exact()
        if exact and (self._support(exact) or len(self._clues) < 2):
            return exact
        carriers = self.carriers()
        alike = carriers + self.facilities.spelled_like(self.code[0], self.code[1] or "TV")
        if exact:
            # One wrong letter can spell a station far away. Then the page names the right one.
            named = [p for p in alike if self._is_named(p) and self._support(p) > _STRONG]
            return self._best(named) or exact
        return (
            self._best([p for p in alike if self._support(p) >= (1 if p in carriers else _STRONG)])
            or self._best(self._in_letterhead())
            or (carriers[0] if len(carriers) == 1 and not self._is_elsewhere(carriers[0]) else None)
        )

    def carriers(self) -> list[Place]:
        """The TV stations whose channel code this could be: EAOW is WAOW's, and GHP is WHP's."""
        letters, band = self.code
        if band or not letters:
            return []
        stems = [first + letters[1:] for first in "KW" if letters[0] in "EFGMNO"]
        stems += [letters[:-1]] if len(letters) == 5 else []
        return [place for stem in stems for place in self._television(stem)[:1]]

    def _television(self, letters: str) -> list[Place]:
        return [place for place in self.facilities.called(letters) if place.service == "TV"]

    def _exact(self) -> Place | None:
        letters, band = self.code
        calls = self.said("call")
        if not band and f"{letters}-TV" not in calls:
            band = next((each for each in ("FM", "AM") if f"{letters}-{each}" in calls), "")
        called = self.facilities.called(letters)
        if band and (found := [place for place in called if place.service == band]):
            return found[0]
        television = [] if self.code[1] else self._television(letters)
        radio = [place for place in called if place.service in RADIO and not self.code[1]]
        # Thousands of radio call signs spell words, or a TV station's with one letter misread.
        radio = [place for place in radio if self._is_on_radio(place) and not television]
        radio.sort(
            key=lambda place: place.service != "AM"
        )  # a call sign without a band is the AM one's
        return max(television + radio, key=self._support, default=None)

    def _is_on_radio(self, place: Place) -> bool:
        is_as_typed = self.kind in KINDS_WITH_LINES and self.is_scanned is False
        is_unopposed = is_as_typed and not (self.studio or self.said("market"))
        return is_unopposed or bool(self.said("radio")) or self._support(place) > 0

    def _in_letterhead(self) -> list[Place]:
        """The first station that the page names, where its place or the code bears that out."""
        named = (p for call in self.said("call") for p in self._television(letters_of(call)))
        code = (self.station or "").upper()
        return [p for p in named if self._is_near(p) or p.letters[1:].ljust(3) in code][:1]

    def _support(self, place: Place) -> int:
        """How much the page agrees with a station, apart from the code that it prints."""
        states = main_states(place.market, None) | {place.state}
        is_in_state = bool(self.studio and self.studio[1] in states)
        return _STRONG * (self._is_named(place) + self._is_near(place)) + is_in_state

    def _is_named(self, place: Place) -> bool:
        calls = set(map(letters_of, self.said("call"))) - {self.code[0]}
        return place.letters in calls or any(place.letters.lower() in s for s in self.said("site"))

    def _is_near(self, place: Place) -> bool:
        if not place.market:
            return False
        printed = [market_named(text, place.state) for text in self.said("market", "beside")]
        at_studio = self.studio and self.facilities.market_of_city(*self.studio)
        return place.market in [*printed, at_studio]

    def _is_elsewhere(self, place: Place) -> bool:
        """The page prints a market, and the station's state is not in it."""
        markets = filter(None, map(market_named, self.said("market")))
        return any(place.state not in states_reached(market, None) for market in markets)

    def _best(self, places: list[Place]) -> Place | None:
        scores = {place: 2 * self._support(place) + (place in self.carriers()) for place in places}
        best = [place for place in scores if scores[place] == max(scores.values())]
        return best[0] if len(best) == 1 else None

    def _without_table(self) -> Place | None:
        """Only the call sign, where the page prints one."""
        letters, band = self.code
        if _CALL_LETTERS.fullmatch(letters):
            return Place(f"{letters}-{band}", service=band) if band else Place(letters)
        named = {letters_of(call) for call in self.said("call")}
        carriers = named & {first + letters[1:] for first in "KW"} if letters else set()
        return Place(carriers.pop()) if len(carriers) == 1 else None
