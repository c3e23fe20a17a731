"""A trained model: a splitter, a scorer and their calibration, stored in a folder."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.interface import Floats, Scorer, Splitter
from deepform_dagster.models.layouts import Layout
from deepform_dagster.models.ranker import Ranker
from deepform_dagster.schema.fields import TYPE_OF_FIELD

# Format 2 names its features, so new ones need no new format. A feature's new meaning does.
FORMAT_VERSION = 2
_LATER_FIELDS = ("product", "estimate_num")  # which models of format 1 do not read
SHIPPED_FOLDER = Path(__file__).with_name("shipped")
CARD = "model.json"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    settings: dict[str, Any]
    splitter: Splitter
    scorer: Scorer
    trained_on: frozenset[str]  # the ids and the hashes of its training files
    file_count: int
    calibration: dict[str, float] = field(default_factory=dict)  # see extraction.confidence
    folder: Path | None = None  # where it was loaded from
    layouts: tuple[Layout, ...] = ()

    @cached_property
    def version(self) -> str:
        """The name and a hash of the stored model."""
        if self.folder:
            return stored_version(self.folder)
        with tempfile.TemporaryDirectory() as folder:
            self._save_parts(Path(folder))
            return _version_of(self._card(), Path(folder))

    def save(self, folder: Path) -> None:
        if self.folder:  # as it was stored, so that it keeps its format and its version
            shutil.copytree(self.folder, folder, dirs_exist_ok=True)
            return
        self._save_parts(folder)
        card = {"version": self.version} | self._card()
        (folder / CARD).write_text(json.dumps(card, indent=1) + "\n")

    def _card(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "name": self.name,
            "settings": self.settings,
            "calibration": self.calibration,
            "file_count": self.file_count,
            "trained_on": sorted(self.trained_on),
            "layouts": [layout.as_record() for layout in self.layouts],
        }

    def _save_parts(self, folder: Path) -> None:
        for name, part in (("splitter", self.splitter), ("scorer", self.scorer)):
            (folder / name).mkdir(parents=True, exist_ok=True)
            part.save(folder / name)


@dataclass(frozen=True)
class _WithLaterFields:
    """A stored scorer, with the shipped one answering for the later fields that it lacks."""

    scorer: Scorer

    def score(self, found: Candidates) -> dict[str, Floats]:
        scores = self.scorer.score(found)
        lacking = {TYPE_OF_FIELD[name] for name in _LATER_FIELDS if name not in scores}
        if by_type := {each: found.by_type[each] for each in lacking & found.by_type.keys()}:
            return shipped_model().scorer.score(replace(found, by_type=by_type)) | scores
        return scores

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Ranker.load(folder))

    def save(self, folder: Path) -> None:
        self.scorer.save(folder)


def stored_version(folder: Path) -> str:
    return str(json.loads((folder / CARD).read_text())["version"])


def is_intact(folder: Path) -> bool:
    """Tells whether the folder holds a whole model, by the hash in its version."""
    try:
        card = json.loads((folder / CARD).read_text())
        return bool(card.pop("version") == _version_of(card, folder))
    except (OSError, ValueError, LookupError):
        return False


def _version_of(card: dict[str, Any], folder: Path) -> str:
    digest = hashlib.sha256(json.dumps(card).encode())
    for part in ("splitter", "scorer"):
        for path in sorted(filter(Path.is_file, (folder / part).rglob("[!.]*"))):
            digest.update(path.read_bytes())
    return f"{card['name']}-{digest.hexdigest()[:12]}"


def load_model(folder: Path) -> Model:
    if not (folder / CARD).is_file():
        raise DeepformError(f"{folder} holds no model: {CARD} is missing")
    card = json.loads((folder / CARD).read_text())
    if (stored := card.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        is_newer = isinstance(stored, int) and stored > FORMAT_VERSION
        raise DeepformError(
            f"the model in {folder} has format {stored}, and this version of Deepform reads 1 to "
            f"{FORMAT_VERSION}: {'upgrade Deepform' if is_newer else 'train it again'}"
        )
    parts = architecture(card["name"])
    scorer = resolve_name(parts.scorer).load(folder / "scorer")
    return Model(
        card["name"],
        card["settings"],
        resolve_name(parts.splitter).load(folder / "splitter"),
        scorer if folder == SHIPPED_FOLDER else _WithLaterFields(scorer),
        frozenset(card["trained_on"]),
        card["file_count"],
        card["calibration"],
        folder,
        tuple(Layout(**record) for record in card.get("layouts", ())),
    )


@cache
def shipped_model() -> Model:
    return load_model(SHIPPED_FOLDER)
