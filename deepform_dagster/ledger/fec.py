"""The FEC's committee and candidate master files: downloading them and reading them."""

import io
import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import httpx

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.linking.people import parse_person, plain
from deepform_dagster.ledger.linking.sponsor_features import Registered
from deepform_dagster.ledger.linking.sponsor_names import Campaign, parse_sponsor
from deepform_dagster.ledger.linking.vocabulary import FEDERAL_OFFICES, PARTIES, STATES
from deepform_dagster.values import election_year

_BULK_URL = "https://www.fec.gov/files/bulk-downloads"
_COLUMNS = 15
_UNLIKELY, _POSSIBLE = 0.05, 0.25
_OTHER_NAMES = re.compile(r"[()]|\b(?:[AF]/?K/?A|D/?B/?A)\b|\bA PROJECT OF .*")


@dataclass(frozen=True, slots=True)
class FecCandidate:
    id: str
    name: str
    party: str
    year: str
    state: str
    office: str
    district: str
    incumbency: str
    status: str
    committee_id: str


@dataclass(frozen=True, slots=True)
class Committee:
    id: str
    name: str
    activity: float
    candidate: FecCandidate | None = None
    has_parent: bool = False
    """It is the PAC of a company, union or association, which also advertises for itself."""


def download_fec(cycles: Iterable[int], folder: Path) -> None:
    """Fetches each election's two files into `folder/<year>/`. A failure leaves what was there."""
    url = os.environ.get("DEEPFORM_FEC_URL", _BULK_URL)
    for cycle in map(election_year, cycles):
        files = {
            folder / str(cycle) / f"{name}.txt": _fetch(
                f"{url}/{cycle}/{name}{cycle % 100:02}.zip", f"{name}.txt"
            )
            for name in ("cm", "cn")
        }
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            partial.write_bytes(data)
            partial.replace(path)


def _fetch(url: str, member: str) -> bytes:
    try:
        reply = httpx.get(url, follow_redirects=True, timeout=60).raise_for_status()
        return zipfile.ZipFile(io.BytesIO(reply.content)).read(member)
    except (httpx.HTTPError, zipfile.BadZipFile, KeyError) as error:
        raise DeepformError(f"Cannot download {url}: {str(error).splitlines()[0]}") from error


def read_committees(folder: Path) -> dict[str, Committee]:
    """From every cm and cn file under the folder, zipped or not. Later elections' rows win."""
    rows = {row[0]: row for row in _rows(folder, "cm")}
    listed = (FecCandidate(*row[:10]) for row in _rows(folder, "cn"))
    candidates = {candidate.id: candidate for candidate in listed}
    # A file lists everyone who has debts left, but most of its candidates share its year.
    years = Counter(each.year for each in candidates.values() if each.status == "C")
    current = {year for year, count in years.items() if count * 5 >= max(years.values())}
    principal = {each.committee_id: each for each in candidates.values()}
    committees = {}
    for committee_id, row in rows.items():
        candidate = candidates.get(row[14]) if row[8] in ("P", "A") else None
        candidate = candidate or principal.get(committee_id)
        activity = _activity(row, candidate, current)
        committees[committee_id] = Committee(
            committee_id, row[1], activity, candidate, bool(row[12])
        )
    return _with_latest_campaigns(committees, rows, candidates)


def _activity(row: list[str], candidate: FecCandidate | None, current_years: set[str]) -> float:
    """A rough guess at how likely the committee is to buy television time."""
    designation, kind, frequency, parent_kind = row[8], row[9], row[11], row[12]
    if designation in ("A", "J", "D"):  # a candidate's other committees, which raise money
        activity = _UNLIKELY
    elif candidate:
        is_current = candidate.year in current_years
        activity = _UNLIKELY if not is_current else 1 if candidate.status == "C" else _POSSIBLE
        activity *= 2 if candidate.incumbency == "I" else 1
    elif kind in ("O", "V", "W", "Y", "I", "E", "U"):  # super PACs, parties, reporters of ads
        activity = 1
    else:
        activity = _UNLIKELY if parent_kind else _POSSIBLE
    return activity / 2 if frequency in ("T", "A") else activity  # it has since closed


def _with_latest_campaigns(
    committees: dict[str, Committee],
    rows: dict[str, list[str]],
    candidates: dict[str, FecCandidate],
) -> dict[str, Committee]:
    """A candidate's row can name an earlier run's committee, or none once it has become a PAC."""
    latest = {c.candidate.id: c for c in sorted(committees.values(), key=_recency) if c.candidate}
    for committee in list(committees.values()):
        former = candidates.get(rows[committee.id][14])
        if committee.candidate and latest[committee.candidate.id] is not committee:
            committees[committee.id] = replace(committee, activity=_UNLIKELY / 2)
        elif former and former.status == "C" and not (former.committee_id or former.id in latest):
            committees[committee.id] = replace(committee, activity=0.5, candidate=former)
    return committees


def _recency(committee: Committee) -> tuple[float, str]:
    return committee.activity, committee.id


def _rows(folder: Path, name: str) -> Iterator[list[str]]:
    paths = sorted(p for p in folder.rglob(f"{name}*") if p.suffix.lower() in (".txt", ".zip"))
    if not paths:
        raise DeepformError(f"{folder} holds no {name}.txt or {name}YY.zip from the FEC")
    for path in paths:
        for number, line in enumerate(_text(path, name).split("\n"), start=1):
            row = line.strip().split("|")
            if len(row) == _COLUMNS:
                yield row
            elif any(row):
                raise DeepformError(f"Line {number} of {path} is not a row of the FEC's {name}.txt")


def _text(path: Path, name: str) -> str:
    try:
        source = zipfile.Path(path, f"{name}.txt") if path.suffix.lower() == ".zip" else path
        return source.read_text(encoding="utf-8-sig", errors="replace")
    except zipfile.BadZipFile as error:
        raise DeepformError(f"Cannot read {path}: {error}") from error


def registered_names(committees: Iterable[Committee]) -> list[Registered]:
    """The likeliest advertisers come last, nearest to the names that are compared with them."""
    return [
        entry
        for committee in sorted(committees, key=_recency)
        for entry in _names_of(committee)
        if entry.name.words
    ]


def _names_of(committee: Committee) -> Iterator[Registered]:
    name, candidate = parse_sponsor(committee.name), committee.candidate
    if candidate is None:
        # A PAC named after a candidate is not that candidate's campaign.
        parts = _OTHER_NAMES.split(committee.name)
        names = [name, *map(parse_sponsor, parts)] if len(parts) > 1 else [name]
        for each in dict.fromkeys(n for n in names if n is name or len(n.words) > 1 or n.says_pac):
            group = replace(each, campaign=min(each.campaign, Campaign.NO_SIGN), traits={})
            yield Registered(group, committee.id, committee.activity)
        return
    traits = {
        "office": FEDERAL_OFFICES.get(candidate.office),
        "state": candidate.state if candidate.state in STATES else None,
        "party": PARTIES.get(candidate.party),
    }
    person = parse_person(plain(candidate.name))
    # The committee's name often has the given name that the candidate goes by.
    goes_by = name.person if name.person.first and name.person.last == person.last else person
    for known_as in dict.fromkeys([person, goes_by] if goes_by.first != person.first else [person]):
        campaign = replace(
            name,
            person=known_as,
            campaign=Campaign.SURE,
            traits={trait: frozenset([value]) for trait, value in traits.items() if value},
            district=int(candidate.district) if candidate.district.isdecimal() else None,
        )
        yield Registered(campaign, committee.id, committee.activity)
