"""The FEC's committee and candidate master files: downloading them and reading them."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger import bulk_files
from deepform_dagster.tables.read import decode
from deepform_dagster.values import election_year

EXPENDITURES_TABLE = "itpas2.txt"
_BULK_URL = "https://www.fec.gov/files/bulk-downloads"
_COLUMNS = 15
_ID = re.compile("[CHSP][0-9A-Z]{8}")
_FIRST_HEADINGS = ("CMTE_ID", "CAND_ID")  # the files have no header, but people add one
_UNLIKELY, _POSSIBLE = 0.05, 0.25
_CAMPAIGNS = ("P", "A")  # the designations of a candidate's own committees
_SAME_PARTY = {"DFL": "DEM", "DNL": "DEM", "GOP": "REP"}
_NO_PARTY = ("", "NNE", "NON", "NOP", "NPA", "OTH", "UN", "UNK", "W")


class FecCandidate(NamedTuple):
    """A row of cn.txt: one person's run for one office."""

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

    @property
    def election_year(self) -> int:
        return election_year(int(self.year)) if self.year.isdecimal() else 0


class _CommitteeRow(NamedTuple):
    name: str
    designation: str
    kind: str
    party: str
    frequency: str
    parent_kind: str
    candidate_id: str


class Committee(NamedTuple):
    id: str
    name: str
    activity: float
    """How likely it is to advertise, against 1 for a candidate in a current race."""
    runs: tuple[FecCandidate, ...] = ()
    """Its candidate's rows, the latest last."""
    has_parent: bool = False
    """It is the PAC of a company, union or association, which also advertises for itself."""
    designation: str = ""
    kind: str = ""
    party: str = ""
    former_names: tuple[str, ...] = ()
    is_renamed: bool = False
    """The files know it only by a name from after its candidate's campaign."""

    @property
    def candidate(self) -> FecCandidate | None:
        return self.runs[-1] if self.runs else None

    @property
    def is_party(self) -> bool:
        return self.kind in ("X", "Y", "Z")


def party_code(code: str) -> str | None:
    """Minnesota's DFL counts as DEM, and the codes for no party count as blank."""
    return None if code in _NO_PARTY else _SAME_PARTY.get(code, code)


def download_fec(cycles: Iterable[int], folder: Path) -> list[int]:
    """Fetches each election's files into `folder/<year>/`. A failure leaves what was there.

    Returns the elections for which the FEC has published no independent expenditures.
    """
    without = []
    for cycle in map(election_year, cycles):
        _download(cycle, {"cm": "cm.txt", "cn": "cn.txt"}, folder)
        try:
            _download(cycle, {"pas2": EXPENDITURES_TABLE}, folder)
        except bulk_files.NotPublishedError:
            without.append(cycle)
    return without


def _download(cycle: int, tables: dict[str, str], folder: Path) -> None:
    """Saves the tables only once all of their archives have arrived."""
    root = f"{os.environ.get('DEEPFORM_FEC_URL', _BULK_URL)}/{cycle}"
    with ExitStack() as stack:
        arrived = {
            name: stack.enter_context(
                bulk_files.downloaded(f"{root}/{archive}{cycle % 100:02}.zip", name)
            )
            for archive, name in tables.items()
        }
        for name, table in arrived.items():
            bulk_files.save(table, folder / str(cycle) / name)


def read_candidates(folder: Path) -> dict[str, list[FecCandidate]]:
    """Each candidate's row for each election, the latest last."""
    listed = (FecCandidate(*row[:10]) for row in _rows(folder, "cn"))
    rows = {(each.id, each.election_year): each for each in listed}
    candidates = defaultdict(list)
    for key in sorted(rows):
        candidates[key[0]].append(rows[key])
    return dict(candidates)


def read_committees(folder: Path) -> dict[str, Committee]:
    """From every cm and cn file under the folder, zipped or not. Later elections' rows win.

    A committee that has served campaigns for two offices is there twice: see `campaign_key`.
    """
    history = defaultdict(list)
    for row in _rows(folder, "cm"):
        history[row[0]].append(_CommitteeRow._make([row[1], *row[8:13], row[14]]))
    candidates = read_candidates(folder)
    # A file lists everyone who has debts left, but most of its candidates share its year.
    everyone = [run for runs in candidates.values() for run in runs]
    years = Counter(run.year for run in everyone if run.status == "C")
    current = {year for year, count in years.items() if count * 5 >= max(years.values())}
    served = defaultdict(list)
    for run in sorted(everyone, key=lambda run: run.election_year):
        served[run.committee_id].append(run.id)
    committees = {}
    for committee_id, rows in history.items():
        *earlier, latest = [*served[committee_id], *_own_candidates(rows, candidates)] or [""]
        present = _committee(committee_id, rows, candidates.get(latest, []), current)
        committees[committee_id] = present
        for candidate_id in (each for each in earlier if each != latest):
            past = _committee(committee_id, rows, candidates[candidate_id], current)
            # A campaign was given up if its committee serves another in the same election.
            if {run.year for run in past.runs} <= {run.year for run in present.runs}:
                past = past._replace(activity=past.activity * _UNLIKELY)
            committees[campaign_key(committee_id, candidate_id)] = past
    return committees


def _committee(
    committee_id: str, rows: list[_CommitteeRow], runs: list[FecCandidate], current_years: set[str]
) -> Committee:
    """Describes a committee as it was while it served the candidate of `runs`, if any."""
    campaigns = [row for row in rows if runs and row.designation in _CAMPAIGNS]
    own = [row for row in campaigns if row.candidate_id in (runs[0].id, "")]
    *before, last = own or rows
    return Committee(
        committee_id,
        last.name,
        _activity(last, runs, current_years),
        tuple(runs),
        bool(last.parent_kind),
        last.designation,
        last.kind,
        last.party,
        tuple(dict.fromkeys(row.name for row in before if row.name != last.name)),
        is_renamed=bool(runs) and not own and runs[0].name.partition(",")[0] not in last.name,
    )


def campaign_key(committee_id: str, candidate_id: str) -> str:
    """The key of a committee in its earlier campaign, for another office."""
    return f"{committee_id} {candidate_id}"


def _own_candidates(
    rows: list[_CommitteeRow], candidates: dict[str, list[FecCandidate]]
) -> Iterator[str]:
    """A campaign that has become a PAC still names its candidate, who then names no committee."""
    for row in rows:
        if runs := candidates.get(row.candidate_id):
            was_campaign = runs[-1].status == "C" and not runs[-1].committee_id
            if row.designation in _CAMPAIGNS or (was_campaign and row.designation == "U"):
                yield row.candidate_id


def _activity(row: _CommitteeRow, runs: list[FecCandidate], current_years: set[str]) -> float:
    """A rough guess at how likely the committee is to buy television time."""
    if row.designation in ("A", "J", "D"):  # a candidate's other committees, which raise money
        activity = _UNLIKELY
    elif runs:
        activity = max(
            (_UNLIKELY if run.year not in current_years else 1 if run.status == "C" else _POSSIBLE)
            * (2 if run.incumbency == "I" else 1)
            for run in runs
        )
    elif row.kind in ("O", "V", "W", "Y", "I", "E", "U"):  # super PACs, parties, reporters of ads
        activity = 1
    else:
        activity = _UNLIKELY if row.parent_kind else _POSSIBLE
    return activity / 2 if row.frequency in ("T", "A") else activity  # it has since closed


def _rows(folder: Path, name: str) -> Iterator[list[str]]:
    paths = bulk_files.files_named(folder, f"{name}*.txt", f"{name}*.zip")
    if not paths:
        raise DeepformError(f"{folder} holds no {name}.txt or {name}YY.zip from the FEC")
    for path in sorted(paths, key=_year_in_name):
        with bulk_files.opened(path, f"{name}.txt") as table:
            lines = decode(table.read()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not any(lines):
            raise DeepformError(f"{path} is empty")
        for number, line in enumerate(lines, start=1):
            row = [cell.strip() for cell in line.split("|")]
            if len(row) == _COLUMNS and _ID.fullmatch(row[0]):
                yield row
            elif any(row) and row[0] not in _FIRST_HEADINGS:
                raise DeepformError(f"Line {number} of {path} is not a row of the FEC's {name}.txt")


def _year_in_name(path: Path) -> int:
    """From `2020/cm.txt` or `cm20.zip`."""
    digits = path.stem[2:] or path.parent.name
    return (int(digits) - 80) % 100 if digits.isdecimal() else -1
