"""Sorts labeled documents by layout, and finds the wording that a layout always prints."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from deepform_dagster.models.layouts import Layout, openings_of
from deepform_dagster.workshop.labels.label import Example

ALIKE = 0.4  # of the openings of the wordier page; pages of two templates share under 0.3
USUAL = 0.75  # of a layout's documents print each of its marks; OCR loses some
FEWEST_MARKS = 8
FEWEST_DOCUMENTS = 2  # one document does not show which words are the form's own


def first_page_openings(example: Example) -> frozenset[str]:
    sections = example.label.sections
    first = sections[example.label.main].first_page if sections else 1
    return openings_of(example.pages[first - 1])


def alike_groups(examples: Iterable[Example]) -> list[list[Example]]:
    """Each document joins the group whose first member it is most like, or starts its own."""
    groups: list[tuple[frozenset[str], list[Example]]] = []
    for example in examples:
        openings = first_page_openings(example)
        shares = [len(openings & first) / max(len(openings), len(first), 1) for first, _ in groups]
        if max(shares, default=0) >= ALIKE:
            groups[shares.index(max(shares))][1].append(example)
        else:
            groups.append((openings, [example]))
    return [members for _, members in groups if len(members) >= FEWEST_DOCUMENTS]


def usual_terms(documents: Sequence[Collection[str]]) -> list[str]:
    counts = Counter(term for terms in documents for term in set(terms))
    return sorted(term for term, count in counts.items() if count >= USUAL * len(documents))


def layouts_among(examples: Iterable[Example]) -> tuple[Layout, ...]:
    """The layouts that a model knows well once it is trained on these examples."""
    marks = (usual_terms([*map(first_page_openings, group)]) for group in alike_groups(examples))
    return tuple(Layout(each) for each in marks if len(each) >= FEWEST_MARKS)
