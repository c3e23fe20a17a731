import io
import zipfile


def fetch(source, listed):
    with source.open(listed) as file:
        return file.read()


def walked(source, station, year=2020):
    """The rows of a walk, which must be complete."""
    walks = list(source.walk(station, year))
    assert [fault for walk in walks for fault in walk.faults] == []
    return [row for walk in walks for row in walk.files]


def names(rows):
    return sorted(row["file_name"] for row in rows)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """`members` is a dictionary or pairs of name and content."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, content)
    return file.getvalue()
