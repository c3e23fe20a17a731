"""Chooses the one name under which a sponsor is published, and keeps it steady."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from rapidfuzz.distance import OSA

from deepform_dagster.ledger.fec import Committee
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.sponsor_names import parse_sponsor
from deepform_dagster.ledger.linking.vocabulary import FEDERAL_OFFICES
from deepform_dagster.ledger.overrides import Sponsor
from deepform_dagster.ledger.printable import (
    as_a_name,
    distinctive_words,
    in_readable_case,
    printable,
)
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable, election_year

_SPONSOR_ID = re.compile(r"S[0-9a-f]{10}", re.IGNORECASE)
_QUALIFIER = re.compile(r" (?:\((?:[A-Z]{2}|\d{4}|[A-Z]{2} \d{4})\)|\[S[0-9a-f]{10}\])$")
_ASIDES = re.compile(r" ?(?<=.)\([^)]*\)?|,? (?:[AF]/?K/?A|D/?B/?A|A PROJECT OF) .*")
_RUN_TOGETHER = re.compile(r"(?<=[A-Z]{3})(FOR|4)(?=CONGRESS|SENATE|20\d\d)")
_MOST_COMPARED = 20


def title_of(
    sponsor: Sponsor,
    committee: Committee | None,
    counts: Counter[Spelling],
    before: Mapping[Spelling, Row],
) -> str:
    """The name that a person gave, else the registered one, else the best that stations print.

    The last release's name stays for as long as none is better in kind.
    """
    if sponsor.name and not _SPONSOR_ID.fullmatch(sponsor.name):
        return sponsor.name
    uses: Counter[str] = Counter()
    for spelling in sponsor.spellings:
        uses[spelling.buyer or spelling.advertiser] += counts[spelling]
    earlier = {_QUALIFIER.sub("", name) for name in _earlier_titles(sponsor, before)}
    registered = _as_registered(committee, uses) if committee else []
    # DOE 2020 is no name for a sponsor that has ads in another election.
    years = {spelling.election_year for spelling in sponsor.spellings} - {""}
    titles = [title for title in registered if _fits_years(title, years)]
    if not titles:
        timeless = Counter({each: n for each, n in uses.items() if _fits_years(each, years)})
        titles = (
            [*_best_printed(timeless), *registered]
            if timeless
            else registered or _best_printed(uses)
        )
    return next((title for title in titles if title in earlier), titles[0])


def _fits_years(name: str, years: set[str]) -> bool:
    year = parse_sponsor(name).year
    return not year or years <= {str(election_year(int(year)))}


def _earlier_titles(sponsor: Sponsor, before: Mapping[Spelling, Row]) -> set[str]:
    return {before[s].get("sponsor") or "" for s in sponsor.spellings if s in before}


def _as_registered(committee: Committee, printed: Collection[str]) -> list[str]:
    """The registered name in readable case, best first: as stations type it, and by rule alone."""
    if committee.is_renamed or _names_another_office(committee):
        return []
    # Of the names that it has had, the one that stations print is that of their election.
    wordings = {parse_sponsor(each).words for each in printed}
    names = committee.name, *committee.former_names
    name = max(names, key=lambda each: parse_sponsor(each).words in wordings)
    name = " ".join(_ASIDES.sub("", name).split()).strip(" ,-")
    if len(name) < 6:  # a reader knows the full name, and not the initials
        former = (each for each in committee.former_names if name in parse_sponsor(each).acronyms)
        name = next(former, name)
        if any(name in parse_sponsor(each).acronyms for each in printed):
            return []
    own = re.findall(r"\w{4,}", committee.candidate.name.upper()) if committee.candidate else []
    name = _RUN_TOGETHER.sub(r" \1 ", name)
    chosen = {w for each in printed for w in distinctive_words(each) if w not in own}
    typed = (
        printable(each)[0].removesuffix(" PAC") for each in sorted(printed) if not each.isupper()
    )
    same = [] if " " in name else [each for each in typed if comparable(each) == comparable(name)]
    plainest = in_readable_case(name, map(as_a_name, own))
    return list(
        filter(
            None, [*same, in_readable_case(name, [*map(as_a_name, own), *sorted(chosen)]), plainest]
        )
    )


def _names_another_office(committee: Committee) -> bool:
    """DOE FOR CONGRESS can keep its name when Doe runs for the Senate."""
    named = parse_sponsor(committee.name).traits.get("office")
    sought = committee.candidate and FEDERAL_OFFICES.get(committee.candidate.office)
    return bool(named and sought and sought not in named)


def _best_printed(uses: Counter[str]) -> list[str]:
    """The printable names of the best kind, the most natural and common first."""
    whole = Counter({each: n for each, n in uses.items() if not parse_sponsor(each).is_partial})
    uses = whole or uses
    if len(uses) == 1:
        return [printable(next(iter(uses)))[0]]
    files: Counter[str] = Counter()
    for printed, count in uses.items():
        files[_words_of(printed)] += count
    common = files.most_common(_MOST_COMPARED)

    def kind(printed: str) -> tuple[bool, ...]:
        """Whether it is free of slips, and whole, judging by the commoner names."""
        own = _words_of(printed)
        alike = (n for other, n in common if OSA.distance(other, own) <= 2)
        longer = (other for other, _ in common if other.startswith(own))
        is_cut = len(printed) > 23 and any(other[len(own) :][:1].strip() for other in longer)
        return max(alike, default=0) < 3 * max(files[own], 1), not is_cut

    def merit(printed: str) -> tuple[object, ...]:
        name, (title, is_rewritten) = parse_sponsor(printed), printable(printed)
        is_full = len(name.words) > 1, not is_rewritten, " for " in title
        is_as_typed = title == printed, not printed.isupper()
        return kinds[printed], is_full, files[_words_of(printed)], is_as_typed, len(title), title

    kinds = {printed: kind(printed) for printed in uses}
    top = max(kinds.values())
    best = [printed for printed in uses if kinds[printed] == top]
    return [printable(printed)[0] for printed in sorted(best, key=merit, reverse=True)]


def _words_of(printed: str) -> str:
    return " ".join(re.findall(r"\w+", printable(printed)[0].casefold()))


def distinct_titles(
    sponsors: Sequence[Sponsor],
    titles: Sequence[str],
    ids: Sequence[str],
    before: Mapping[Spelling, Row],
) -> list[str]:
    """Adds a state, a year or the id to names that would be equal, so that sums by name are right.

    The sponsor that had a name first keeps it.
    """
    namesakes = defaultdict(list)
    for number, title in enumerate(titles):
        namesakes[comparable(title)].append(number)
    result, taken = list(titles), set(namesakes)
    for numbers in (numbers for numbers in namesakes.values() if len(numbers) > 1):
        options = {n: _qualified(titles[n], sponsors[n], ids[n]) for n in numbers}
        uses = Counter(comparable(option) for own in options.values() for option in own)
        taken.remove(comparable(titles[numbers[0]]))
        for number in numbers:
            own = (before[s] for s in sponsors[number].spellings if s in before)
            had = {row.get("sponsor") for row in own if row["sponsor_id"] == ids[number]}
            kept = [each for each in (titles[number], *options[number]) if each in had]
            unique = [each for each in options[number] if uses[comparable(each)] == 1]
            result[number] = next(e for e in (*kept, *unique) if comparable(e) not in taken)
            taken.add(comparable(result[number]))
    return result


def _qualified(title: str, sponsor: Sponsor, sponsor_id: str) -> list[str]:
    states = {spelling.state for spelling in sponsor.spellings} - {""}
    years = {spelling.election_year for spelling in sponsor.spellings} - {""}
    state, year = (min(values) if len(values) == 1 else "" for values in (states, years))
    marks = dict.fromkeys(filter(None, (state, year, f"{state} {year}".strip())))
    return [*(f"{title} ({mark})" for mark in marks), f"{title} [{sponsor_id}]"]
