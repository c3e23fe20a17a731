"""The kinds of document, and a document's place in its file."""

from collections.abc import Sequence
from typing import Literal, NamedTuple


class Kind(NamedTuple):
    name: str
    description: str
    role: Literal["order", "bill", "form", "none"]  # what it says about a buy
    main_rank: int  # a file's main document is the first of the lowest rank


# Stored models number the kinds in this order, so a new one goes last.
DECLARED_KINDS = (
    Kind("contract", "A station's or cable system's order or confirmation.", "order", 0),
    Kind("rep_order", "A rep firm's or an agency's order.", "order", 1),
    Kind("invoice", "A bill for spots that aired.", "bill", 0),
    Kind("credit_memo", "A credit against an invoice.", "bill", 0),
    Kind("disclosure", "A form that says who the sponsor is.", "form", 2),
    Kind("other", "Anything else, such as a letter or a payment record.", "none", 2),
)
KINDS = tuple(kind.name for kind in DECLARED_KINDS)
ORDERS = tuple(kind.name for kind in DECLARED_KINDS if kind.role == "order")
BILLS = tuple(kind.name for kind in DECLARED_KINDS if kind.role == "bill")
FORMS = tuple(kind.name for kind in DECLARED_KINDS if kind.role == "form")
KINDS_WITH_LINES = ORDERS + BILLS
_MAIN_RANKS = {kind.name: kind.main_rank for kind in DECLARED_KINDS}


class Section(NamedTuple):
    """One document's place in its file. Pages count from 1."""

    first_page: int
    last_page: int
    kind: str


def main_index(sections: Sequence[Section]) -> int:
    """The first contract, invoice or credit memo; else the first rep order; else the first."""
    return min(range(len(sections)), key=lambda index: _MAIN_RANKS[sections[index].kind])
