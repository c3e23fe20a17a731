"""Asking the slow, careful reader about the few values that the fast one left in doubt."""

import re
from collections.abc import Callable, Collection
from decimal import Decimal

from deepform_dagster.extraction.arithmetic import is_net_of
from deepform_dagster.extraction.evidence import LEGIBLE, Finding
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.mentions import figures_in
from deepform_dagster.reading.page import Box, Page
from deepform_dagster.schema.fields import FIVE_FIELDS, TYPE_OF_FIELD
from deepform_dagster.values import comparable
from deepform_dagster.vocabulary import respelled

SecondLook = Callable[[Page, Box], str]

LINES_ABOVE_NET = 5.5  # gross, commission and net are printed one below the other
UNMISTAKABLE_LETTERS = 6  # shorter words are often one letter from another word
_LETTERS = re.compile(r"\b[A-Za-z]{3,}\b")


def look_again(
    findings: dict[str, Finding],
    found: Candidates,
    line_totals: Collection[Decimal],
    second_look: SecondLook,
) -> dict[str, Finding]:
    """Gives the findings that a second look changed."""
    pages = {sheet.page.number: sheet.page for sheet in found.sheets if sheet.page.is_ocr}
    changed = {}
    for field in FIVE_FIELDS:
        finding = findings[field]
        is_doubtful = finding.legibility < LEGIBLE and not finding.is_confirmed
        if is_doubtful and finding.box and finding.page in pages:
            text = second_look(pages[finding.page], finding.box)
            is_name = TYPE_OF_FIELD[field] == "name"
            changed[field] = (
                _with_clear_spelling(finding, text, found) if is_name else _seconded(finding, text)
            )
    gross, net = findings["gross_amount"], findings["net_amount"]
    if not gross.is_confirmed and net.page in pages and _is_gross_lost(gross, net):
        changed |= _gross_above(net, pages[net.page], found, line_totals, second_look)
    return changed


def _with_clear_spelling(finding: Finding, text: str, found: Candidates) -> Finding:
    """Spells a name's doubtful words as their clear copies are, or else as Tesseract does."""
    name = str(finding.value)
    was_seconded = comparable(name) in comparable(text)
    clear = [
        letters
        for sheet in found.sheets
        for word, confidence in zip(sheet.page.words, sheet.page.confidences, strict=True)
        if confidence >= LEGIBLE
        for letters in _LETTERS.findall(word)
        if len(letters) >= UNMISTAKABLE_LETTERS
    ]
    # Slashes join a name's parts into one word, as in `Doe/R/Senate`.
    for word in _LETTERS.findall(" ".join(finding.doubtful_words)):
        for others in (clear, _LETTERS.findall(text)):
            if (spelling := respelled(word, others)) != word:
                name = re.sub(rf"\b{word}\b", spelling, name)
                break
    return finding._replace(value=name, is_confirmed=was_seconded)


def _seconded(finding: Finding, text: str) -> Finding:
    """Confirms a figure that both readers agree on. On digits neither may overrule the other."""
    keys = {figure.key for figure in figures_in(text)}
    return finding._replace(is_confirmed=comparable(finding.value) in keys)


def _is_gross_lost(gross: Finding, net: Finding) -> bool:
    if not isinstance(net.value, Decimal) or net.value <= 0:
        return False
    return not isinstance(gross.value, Decimal) or gross.value <= net.value


def _gross_above(
    net: Finding,
    page: Page,
    found: Candidates,
    line_totals: Collection[Decimal],
    second_look: SecondLook,
) -> dict[str, Finding]:
    """Reads a lost gross above the net, and takes it only if the arithmetic calls for it."""
    assert net.box and isinstance(net.value, Decimal)
    x0, y0, x1, _ = net.box
    line = page.line_height
    region = Box(x0 - line, max(y0 - LINES_ABOVE_NET * line, 0), x1 + line, y0)
    for figure in figures_in(second_look(page, region)):
        if not isinstance(gross := figure.value, Decimal) or gross <= net.value:
            continue
        if gross in line_totals or is_net_of(gross, net.value, found):
            finding = Finding(gross, net.confidence, page.number, region, is_confirmed=True)
            return {"gross_amount": finding}
    return {}
