import io
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepform_dagster.reading import opening
from deepform_dagster.sources import contents as module
from deepform_dagster.sources.contents import contents
from deepform_dagster_tests.sources.helpers import zipped

PDF = b"%PDF-1.4\n1 0 obj\nendobj\n%%EOF\n"
WORD = zipped({"[Content_Types].xml": b"", "word/embeddings/a.pdf": PDF}, zipfile.ZIP_STORED)


def found(data, name="filings.zip"):
    """Each member's bytes, or its error's text."""
    pairs = list(contents(name, io.BytesIO(data)))
    assert len(dict(pairs)) == len(pairs)
    return {path: each if isinstance(each, bytes) else str(each) for path, each in pairs}


def tarred():
    file, member = io.BytesIO(), tarfile.TarInfo("a.pdf")
    member.size = len(PDF)
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(member, io.BytesIO(PDF))
    return file.getvalue()


@pytest.mark.parametrize("name", ["order", "order.aspx", "order.jpg", "order.zip"])
def test_a_pdf_is_one_whatever_it_is_called(name):
    assert found(b"\r\n" + PDF, name) == {"": b"\r\n" + PDF}


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.docx", WORD, "a Word file"),
        ("a.docx", WORD[:60], "a Word file"),
        ("a.XLS", b"\xd0\xcf\x11\xe0" + PDF, "an Excel file"),
        ("a.jpeg", b"\xff\xd8\xff", "an image"),
        ("a.tar", tarred(), "an archive that is not a ZIP"),
        ("notes", b"", "a file of another kind"),
    ],
)
def test_another_kind_is_named(name, data, kind):
    assert found(data, name) == {"": f"not a PDF: {kind}"}


@pytest.mark.parametrize("name", ["filings.zip", "filings.pdf", "download"])
def test_a_zip_gives_its_members(name):
    members = {"a/": b"", "a/order": PDF, "b.docx": WORD, "c.zip": zipped({"d.pdf": PDF})}
    litter = {"__MACOSX/a/._order": PDF, ".DS_Store": b""}
    assert found(zipped(members | litter), name) == {
        "a/order": PDF,
        "b.docx": "not a PDF: a Word file",
        "c.zip/d.pdf": PDF,
    }


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_odd_names_become_plain_and_distinct():
    odd = ["../../a.pdf", "/a.pdf", "a.pdf", "a.pdf", "a (2).pdf", "x\\y\\Peña.pdf", ".."]
    members = found(zipped([(name, PDF + b"%d" % number) for number, name in enumerate(odd)]))
    plain = [
        "a.pdf",
        "a (2).pdf",
        "a (3).pdf",
        "a (4).pdf",
        "a (2) (2).pdf",
        "x/y/Peña.pdf",
        "file",
    ]
    assert members == {name: PDF + b"%d" % number for number, name in enumerate(plain)}


def test_a_member_that_cannot_be_had_hides_no_other(monkeypatch):
    monkeypatch.setattr(opening, "MAX_BYTES", 2000)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("huge.pdf", PDF * 100)
        archive.writestr("bzip.pdf", PDF, zipfile.ZIP_BZIP2)
        archive.writestr("flipped.pdf", PDF + b"right")
        archive.writestr("locked.pdf", PDF)
        archive.filelist[-1].flag_bits |= 1
        archive.writestr("good.pdf", PDF)
    members = found(file.getvalue().replace(b"right", b"wrong"))
    assert members.pop("good.pdf") == PDF
    causes = ["larger than", "Deflate", "damaged", "password"]
    assert all(cause in text for cause, text in zip(causes, members.values(), strict=True))


def test_each_limit_is_named(monkeypatch):
    nested = PDF
    for _ in range(module.MAX_DEPTH + 1):
        nested = zipped({"a": nested})
    assert found(nested) == {"a/a/a": "ZIPs are nested deeper than the limit of 3"}
    assert found(zipped({})) == {"": "the ZIP holds no files"}
    assert found(zipped({"a.pdf": PDF})[:-30]) == {"": "the ZIP is damaged or cut off"}

    monkeypatch.setattr(module, "MAX_BYTES", 10**6)
    bomb = zipped({f"{number}.pdf": bytes(10**6) for number in range(3)})
    assert found(bomb) == {"": "the ZIP unpacks to more than the limit of 50 times its size"}
    assert "50 times" in found(zipped({"a.zip": bomb}))["a.zip"]
    monkeypatch.setattr(module, "MAX_MEMBERS", 2)
    assert found(bomb) == {"": "the ZIP holds more than the limit of 2 files"}


SOUND = zipped({"a.pdf": PDF, "b.zip": zipped({"c.pdf": PDF}, 0)}, zipfile.ZIP_STORED)


@settings(max_examples=400)
@given(st.dictionaries(st.integers(4, len(SOUND) - 1), st.integers(0, 255), max_size=6))
def test_a_damaged_zip_gives_right_bytes_or_errors(changes):
    members = found(bytes(changes.get(place, byte) for place, byte in enumerate(SOUND)))
    assert members
    assert all(each == PDF or isinstance(each, str) for each in members.values())
