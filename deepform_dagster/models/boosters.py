"""LightGBM as every model here uses it: seeded, quiet, and stored as compressed text."""

import gzip
from pathlib import Path

import lightgbm
import numpy as np
from numpy.typing import NDArray

from deepform_dagster.models.interface import Floats

COMMON_PARAMETERS = {"verbosity": -1, "deterministic": True, "force_row_wise": True, "max_bin": 63}


def predict(booster: lightgbm.Booster, rows: NDArray[np.float32]) -> Floats:
    return np.asarray(booster.predict(rows, num_threads=1))


def save_boosters(boosters: dict[str, lightgbm.Booster], folder: Path) -> None:
    for name, booster in boosters.items():
        text = booster.model_to_string().encode()
        (folder / f"{name}.txt.gz").write_bytes(gzip.compress(text, mtime=0))


def load_boosters(folder: Path) -> dict[str, lightgbm.Booster]:
    return {
        path.name.removesuffix(".txt.gz"): lightgbm.Booster(
            model_str=gzip.decompress(path.read_bytes()).decode()
        )
        for path in sorted(folder.glob("*.txt.gz"))
    }
