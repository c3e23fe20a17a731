"""The FEC's committee and candidate master files: downloading them and reading them."""

import io
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import httpx

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.linking.people import parse_person, plain
from deepform_dagster.ledger.linking.sponsor_names import Campaign, parse_sponsor
from deepform_dagster.ledger.linking.sponsor_records import Registered
from deepform_dagster.ledger.linking.vocabulary import FEDERAL_OFFICES, PARTIES, STATES

BULK_URL = "https://www.fec.gov/files/bulk-downloads"
_COLUMNS = 15
_UNLIKELY = 0.05


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    name: str
    party: str
    year: str
    state: str
    office: str
    district: str
    status: str
    committee_id: str


@dataclass(frozen=True, slots=True)
class Committee:
    id: str
    name: str
    activity: float
    candidate: Candidate | None = None


def download_fec(cycles: Iterable[int], folder: Path, url: str = BULK_URL) -> None:
    """Fetches each election's two files into `folder/<year>/`, unless they are there."""
    for cycle in (year + year % 2 for year in cycles):
        for name in ("cm", "cn"):
            path = folder / str(cycle) / f"{name}.txt"
            if not path.exists():
                data = _fetch(f"{url}/{cycle}/{name}{cycle % 100:02}.zip", path.name)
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
    listed = (Candidate(*row[:7], *row[8:10]) for row in _rows(folder, "cn"))
    candidates = {candidate.id: candidate for candidate in listed}
    # A file lists everyone who has debts left, but most of its candidates share its year.
    years = Counter(each.year for each in candidates.values() if each.status == "C")
    current = {year for year, count in years.items() if count * 5 >= max(years.values())}
    principal = {each.committee_id: each for each in candidates.values()}
    committees = {}
    for committee_id, row in rows.items():
        designation, kind, is_closed = row[8], row[9], row[11] in ("T", "A")
        candidate = candidates.get(row[14]) if designation in ("P", "A") else None
        candidate = candidate or principal.get(committee_id)
        if candidate:
            is_running = candidate.status == "C" and candidate.year in current
            activity = 1 if is_running and designation != "A" else _UNLIKELY
        else:  # super PACs, parties and those who report ads, against PACs that give money
            activity = 1 if kind in ("O", "V", "W", "Y", "I", "E", "U") else 0.2
        committees[committee_id] = Committee(
            committee_id, row[1], activity * (0.5 if is_closed else 1), candidate
        )
    return _with_latest_campaigns(committees, rows, candidates)


def _with_latest_campaigns(
    committees: dict[str, Committee], rows: dict[str, list[str]], candidates: dict[str, Candidate]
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
        name = replace(name, campaign=min(name.campaign, Campaign.NO_SIGN), traits={})
        yield Registered(name, committee.id, committee.activity)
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
