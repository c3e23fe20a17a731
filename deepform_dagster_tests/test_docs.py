"""The manual's links lead somewhere, and its walk-through gives what it shows."""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors_of(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_walk_through_gives_the_tables_that_it_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path))
    page = (ROOT / "docs/walk-through.md").read_text("utf-8")
    (run, _), *questions = re.findall(r"```sh\n([^`]*)```\n\n((?:\|.*\n)*)", page)

    def deepform(command, *more):
        program = Path(sys.executable).with_name("deepform")
        subprocess.run([program, *shlex.split(command)[1:], *more], cwd=ROOT, check=True)

    deepform(run)
    assert len(questions) == 2
    for command, table in questions:
        header, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        deepform(command, "-o", tmp_path / "answer.csv")
        answer = (tmp_path / "answer.csv").read_text("utf-8").splitlines()
        assert list(csv.reader(answer)) == [header, *rows]
