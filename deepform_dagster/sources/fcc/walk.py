"""Walks a station's folders of an election, and checks what they list against their counts."""

from deepform_dagster.sources.fcc.api import FccApi, Record
from deepform_dagster.sources.fcc.folder_paths import ROOT
from deepform_dagster.sources.fcc.stations import Station
from deepform_dagster.sources.fcc.times import last_invoices_by, timestamps
from deepform_dagster.sources.source import SourceError

DEEPEST_LEVEL = 7  # of the paths seen at the FCC, and of an empty folder that we look into

Files = list[tuple[str, Record]]
"""Each file's folder path and record."""


def walk_election(api: FccApi, station: Station, year: int) -> tuple[Files, list[str]]:
    """The files that could be listed, and the reasons why others may be missing.

    Early primary buys are filed under the year before, and late invoices under the year after.
    An odd year is walked alone.
    """
    files: dict[str, tuple[str, Record]] = {}
    faults = []
    for folder_year in [year] if year % 2 else [year, year - 1, year + 1]:
        tree = _Tree(api, station)
        tree.walk(f"{ROOT}/{folder_year}")
        faults += tree.faults
        for file_id, (path, file) in tree.files.items():
            is_late = any(moment >= last_invoices_by(year) for moment in timestamps(file)[:1])
            if not (folder_year > year and is_late):
                files[file_id] = path, file
    return list(files.values()), faults


class _Tree:
    """One year's folder. A subfolder that fails is a fault, and does not hide the others."""

    def __init__(self, api: FccApi, station: Station) -> None:
        self._api = api
        self._station = station
        self._seen: set[str] = set()
        self._passed_over: list[tuple[str, str]] = []
        self.files: dict[str, tuple[str, Record]] = {}
        self.faults: list[str] = []

    def walk(self, path: str) -> None:
        try:
            root_id = self._folder_id(path)
            promised = self._enter(root_id, path) if root_id else 0
            if promised is None:
                promised = self._count_in_parent(path)
        except SourceError as error:
            self.faults.append(str(error))
            return
        # A count of 0 saves a request, until the total shows that one of them was wrong.
        while self._passed_over and len(self.files) < promised and not self.faults:
            self._enter(*self._passed_over.pop())
        if len(self.files) < promised and not self.faults:
            self.faults.append(f"{path} counts {promised:,} files but lists {len(self.files):,}")

    def _enter(self, folder_id: str, path: str) -> int | None:
        """Gathers a folder's files, and returns how many its counts promise. None if it is blank.

        Paths are built on the way down, because a folder's own `folder_path` can be wrong.
        """
        self._seen.add(folder_id)
        try:
            folder = self._api.folder(self._station.facility_id, folder_id)
        except SourceError as error:
            self.faults.append(str(error))
            return 0
        if not folder:
            return None
        files = {file["file_id"]: (path, file) for file in folder["files"] or []}
        self.files |= files
        promised = len(files)
        for child in folder["subfolders"] or []:
            place = child["entity_folder_id"], f"{path}/{child['folder_name']}"
            if str(child.get("file_count")) == "0":
                if len(place[1].split("/")) <= DEEPEST_LEVEL:
                    self._passed_over.append(place)
            elif place[0] not in self._seen:
                promised += max(_count(child), self._enter(*place) or 0)
        return max(promised, _count(folder))

    def _count_in_parent(self, path: str) -> int:
        parent, _, name = path.rpartition("/")
        parent_id = self._folder_id(parent)
        folder = self._api.folder(self._station.facility_id, parent_id) if parent_id else {}
        return sum(_count(f) for f in folder.get("subfolders") or [] if f["folder_name"] == name)

    def _folder_id(self, path: str) -> str | None:
        return self._api.folder_id(self._station.facility_id, self._station.service, path)


def _count(folder: Record) -> int:
    """The files in a folder and all below it. The FCC gives this as text, or not at all."""
    return int(str(folder.get("file_count") or 0).replace(",", ""))
