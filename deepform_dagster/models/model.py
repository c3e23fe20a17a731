"""A trained model: a splitter, a scorer and their calibration, stored in a folder."""

import hashlib
import json
import tempfile
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.interface import Scorer, Splitter
from deepform_dagster.models.layouts import Layout

FORMAT_VERSION = 1  # raise it when the lexicon or the features change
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
    if card["format_version"] > FORMAT_VERSION:
        raise DeepformError(
            f"the model in {folder} has format {card['format_version']}, and this version of "
            f"Deepform reads up to {FORMAT_VERSION}: upgrade Deepform"
        )
    parts = architecture(card["name"])
    return Model(
        card["name"],
        card["settings"],
        resolve_name(parts.splitter).load(folder / "splitter"),
        resolve_name(parts.scorer).load(folder / "scorer"),
        frozenset(card["trained_on"]),
        card["file_count"],
        card["calibration"],
        folder,
        tuple(Layout(**record) for record in card.get("layouts", ())),
    )


@cache
def shipped_model() -> Model:
    return load_model(SHIPPED_FOLDER)
