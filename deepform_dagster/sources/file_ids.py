"""Short, unique names for files, which depend on the set of files and not on their order."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote


def file_ids(keys: Iterable[str]) -> dict[str, str]:
    """Each key's stem, with as many of its folders in front as it takes to be unique."""
    pending = set(keys)
    ids: dict[str, str] = {}
    depth = 1
    while pending:
        names = {key: _name(key, depth) for key in pending}
        uses = Counter([*names.values(), *ids.values()])
        ids |= {key: name for key, name in names.items() if uses[name] == 1}
        pending -= ids.keys()
        depth += 1
    return ids


def readable(key: str) -> str:
    """Keys are percent-encoded, because a file's name need not be valid Unicode."""
    return unquote(key, errors="backslashreplace")


def has_pdf_extension(name: str) -> bool:
    return name.lower().endswith(".pdf")


def is_visible_pdf(relative_path: str) -> bool:
    """Hidden files are not filings: macOS leaves a `._x.pdf` beside each `x.pdf` that it copies."""
    is_hidden = any(part.startswith(".") for part in relative_path.split("/"))
    return has_pdf_extension(relative_path) and not is_hidden


def _name(key: str, depth: int) -> str:
    parts = readable(key).split("/")
    if depth > len(parts):  # `a.pdf` beside `a.PDF`: no folder tells them apart.
        return key
    name = "/".join(parts[-depth:])
    return name[: -len(".pdf")] if has_pdf_extension(name) else name
