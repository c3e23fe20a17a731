"""Failures that are shown to people as one line, with no traceback."""


class DeepformError(Exception):
    """A problem that the user can act on. The message names the cause."""


class UnreadableFileError(DeepformError):
    """One file cannot be read. It becomes an error row and its batch goes on."""


# Each library has its own way to say it: DuckDB, C++, the system's loader and Python's threads.
_OUT_OF_MEMORY = ("Out of Memory", "bad_alloc", "failed to map segment", "can't start new thread")


def in_one_line(error: BaseException) -> str | None:
    """Words a failure that the user can act on. Gives None for any other, which is our fault."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}"
    if isinstance(error, DeepformError | OSError):
        return " ".join(str(error).splitlines())
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in _OUT_OF_MEMORY):
        return "out of memory: close other programs or set DEEPFORM_JOBS=1, then run it again"
    return None
