"""Pausing Python's search for cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For work that makes many objects that all last, so that searching them finds nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
