"""Prepares Dagster's home folder. Run as a module, it prints the folder for `DAGSTER_HOME`."""

import os
from pathlib import Path

from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.pipeline import settings

_SETTINGS = Path(__file__).with_name("dagster.yaml")


def dagster_home() -> Path:
    """Settings that are already there are left as they are."""
    given = os.environ.get("DAGSTER_HOME")
    folder = Path(given).expanduser().absolute() if given else settings.home() / "dagster"
    if not (folder / _SETTINGS.name).exists():
        DiskStore(folder).put(_SETTINGS.name, _SETTINGS.read_bytes())
    return folder


if __name__ == "__main__":
    print(dagster_home())
