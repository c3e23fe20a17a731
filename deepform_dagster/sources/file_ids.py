"""Short, unique names for files, which depend on the set of files and not on their order."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, unquote

from deepform_dagster.schema.table import Row

IN_ZIP = "!/"  # joins a ZIP's key and a member's path; any other `!` in a key is percent-encoded


def file_ids(keys: Iterable[str]) -> dict[str, str]:
    """Each key's stem, with as many of its folders in front as it takes to be unique."""
    paths = {key: readable(key.replace(IN_ZIP, "/")) for key in keys}
    stems = Counter(map(_stem, paths.values()))
    # No folder tells `a.pdf` from `a` or `a.PDF` beside it, so those keep their extensions.
    paths = {key: path if stems[_stem(path)] > 1 else _stem(path) for key, path in paths.items()}
    pending = set(paths)
    ids: dict[str, str] = {}
    depth = 1
    while pending:
        names = {key: _last_parts(paths[key], depth) or key for key in pending}
        uses = Counter([*names.values(), *ids.values()])
        ids |= {key: name for key, name in names.items() if uses[name] == 1}
        pending -= ids.keys()
        depth += 1
    return ids


def readable(key: str) -> str:
    """A key as text. Keys are percent-encoded, because a name need not be valid Unicode."""
    return unquote(key, errors="backslashreplace")


def member_of(listed: Row, path: str) -> Row:
    """The listing row of a member of a listed ZIP. The path `""` is the file itself."""
    if not path:
        return listed
    # After `#`, the address still leads to the ZIP.
    joint = "#" if listed["source"].startswith("http") else "/"
    return listed | {
        "key": f"{listed['key']}{IN_ZIP}{quote(path)}",
        "source": f"{listed['source']}{joint}{path}",
        "file_name": path.rpartition("/")[2],
    }


def split_key(key: str) -> tuple[str, str]:
    """The key of the file that the source holds, and the member's path within it."""
    holder, _, path = key.partition(IN_ZIP)
    return holder, unquote(path)


def _last_parts(path: str, count: int) -> str | None:
    parts = path.split("/")
    return "/".join(parts[-count:]) if count <= len(parts) else None


def _stem(path: str) -> str:
    return path[: -len(".pdf")] if path.lower().endswith(".pdf") else path
