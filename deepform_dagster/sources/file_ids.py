"""Short, unique names for files, which depend on the set of files and not on their order."""

from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote, unquote

from deepform_dagster.schema.table import Row

IN_ZIP = "!/"  # joins a ZIP's key and a member's path; any other `!` in a key is percent-encoded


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


def _name(key: str, depth: int) -> str:
    parts = readable(key.replace(IN_ZIP, "/")).split("/")
    if depth > len(parts):  # `a.pdf` beside `a.PDF`: no folder tells them apart.
        return key
    name = "/".join(parts[-depth:])
    return name[: -len(".pdf")] if name.lower().endswith(".pdf") else name
