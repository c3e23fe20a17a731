"""Prepares the process before a command loads its libraries."""

import resource
import sys
from importlib.abc import MetaPathFinder

from deepform_dagster.errors import DeepformError

# LightGBM and Arrow import these if they are installed, which takes as long as reading 100 filings.
_OPTIONAL = ("matplotlib", "pandas", "sklearn")
_NEEDED_BY = ("mlflow", "tensorflow", "deepform_dagster.workshop.neural")
_LEAST_ADDRESS_SPACE = 2 * 2**30  # with less, libraries crash or blame the disk


class _Absent(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in _OPTIONAL and sys.modules.keys().isdisjoint(_NEEDED_BY):
            raise ModuleNotFoundError(f"{name} is not loaded by this command", name=name)


def skip_optional_libraries() -> None:
    """Only in a fresh process: a program that has loaded one of them may want the others."""
    if sys.modules.keys().isdisjoint(_OPTIONAL):
        sys.meta_path.insert(0, _Absent())


def check_memory_limit() -> None:
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if 0 <= limit < _LEAST_ADDRESS_SPACE:
        raise DeepformError(f"out of memory: `ulimit -v` allows only {limit // 2**20:,} MB")
