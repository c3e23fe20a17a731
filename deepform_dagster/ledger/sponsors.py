"""Gives every spelling of a sponsor's name an id that lasts, a name and an FEC committee."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import lightgbm as lgb
import numpy as np
import pyarrow as pa

from deepform_dagster.ledger.fec import Committee, registered_names
from deepform_dagster.ledger.files import conformed, query
from deepform_dagster.ledger.linking.linker import load_model
from deepform_dagster.ledger.linking.spellings import (
    SPONSOR_MODEL,
    Spelling,
    Spellings,
    read_spelling,
    spelling_in_folder,
)
from deepform_dagster.ledger.linking.sponsor_text import without_codes
from deepform_dagster.ledger.overrides import BY_OVERRIDE, Overrides, Sponsor
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.ledger import FILES
from deepform_dagster.schema.sponsors import OVERRIDES, SPELLINGS
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable

_SPONSOR_ID = re.compile(r"S[0-9a-f]{10}", re.IGNORECASE)
_PARTY_TAG = re.compile(r" ?(?:- ?[A-Z]|\([A-Z]\))$")


def link_sponsors(
    documents: pa.Table,
    listing: pa.Table,
    *,
    previous: pa.Table | None = None,
    overrides: pa.Table | None = None,
    references: References | None = None,
) -> pa.Table:
    """SPELLINGS for the documents. Passing the last result as `previous` keeps its ids."""
    printed = query(
        """
        SELECT coalesce(advertiser, '') AS advertiser, coalesce(buyer, '') AS buyer,
            count(DISTINCT coalesce(sha256, file_id)) AS files
        FROM documents LEFT JOIN listing USING (file_id)
        WHERE status IS DISTINCT FROM 'error' AND coalesce(advertiser, buyer) IS NOT NULL
        GROUP BY ALL
        """,
        documents=documents.select(["file_id", "sha256", "status", "advertiser"]),
        listing=conformed(listing, FILES),
    )
    counts: Counter[Spelling] = Counter()
    for advertiser, buyer, files in zip(*printed.to_pydict().values(), strict=True):
        counts[spelling_in_folder(advertiser, buyer)] += files
    return link_spellings(counts, previous=previous, overrides=overrides, references=references)


def sponsors_of(documents: pa.Table, spellings: pa.Table) -> pa.Table:
    """Gives each document's `sponsor_id`, `sponsor` and FEC ids."""
    return query(
        """
        SELECT sponsor_id, sponsor, fec_committee_id, fec_candidate_id
        FROM documents LEFT JOIN spellings
            ON spellings.advertiser IS NOT DISTINCT FROM documents.advertiser
            AND (spellings.buyer IS NULL OR spellings.buyer = documents.buyer)
        QUALIFY row_number() OVER (PARTITION BY row ORDER BY spellings.buyer NULLS LAST) = 1
        ORDER BY row
        """,
        documents=documents.select(["advertiser", "buyer"]).append_column(
            "row", pa.array(np.arange(len(documents)))
        ),
        spellings=spellings,
    )


def link_spellings(
    counts: Counter[Spelling],
    *,
    previous: pa.Table | None = None,
    overrides: pa.Table | None = None,
    references: References | None = None,
    model: lgb.Booster | None = None,
) -> pa.Table:
    decisions = Overrides(OVERRIDES.from_rows([]) if overrides is None else overrides)
    committees = (references or References()).committees
    before = {
        Spelling(row["advertiser"] or "", row["buyer"] or ""): row
        for row in ([] if previous is None else conformed(previous, SPELLINGS).to_pylist())
    }
    # Spellings that have gone are linked too, so that their sponsor's id outlives them.
    spellings = Spellings(filter(any, [*counts, *before]), registered_names(committees.values()))
    clusters = spellings.link(model or load_model(SPONSOR_MODEL))
    sponsors = decisions.apply(clusters, before, partial(_known_as, counts, before))
    ids = _lasting_ids(sponsors, before)
    names = _distinct_names([_name(sponsor, counts) for sponsor in sponsors], ids)
    rows = (
        {
            "advertiser": spelling.advertiser or None,
            "buyer": spelling.buyer or None,
            "sponsor_id": sponsor_id,
            "sponsor": name,
            "fec_committee_id": sponsor.committee_id,
            "fec_candidate_id": _candidate_id(committees.get(sponsor.committee_id or "")),
            "linked_by": linked_by,
        }
        for sponsor, sponsor_id, name in zip(sponsors, ids, names, strict=True)
        for spelling, linked_by in sponsor.spellings.items()
    )
    return SPELLINGS.from_rows(rows).sort_by([("advertiser", "ascending"), ("buyer", "ascending")])


def _candidate_id(committee: Committee | None) -> str | None:
    return committee.candidate.id if committee and committee.candidate else None


def _known_as(
    counts: Counter[Spelling], before: Mapping[Spelling, Row], sponsor: Sponsor
) -> Iterator[str]:
    """Everything that a person might write in an override to mean this sponsor."""
    yield from (_name(sponsor, counts), _fresh_id(sponsor, 0))
    for spelling in sponsor.spellings:
        row = before.get(spelling, {})
        yield from filter(None, (spelling.advertiser, row.get("sponsor"), row.get("sponsor_id")))


def _fresh_id(sponsor: Sponsor, attempt: int) -> str:
    seed = sponsor.committee_id or min(comparable("".join(each)) for each in sponsor.spellings)
    return "S" + hashlib.sha256(f"{seed}|{attempt}".encode()).hexdigest()[:10]


def _lasting_ids(sponsors: Sequence[Sponsor], before: Mapping[Spelling, Row]) -> list[str]:
    """An id stays with most of its spellings, not counting those that a person has moved."""
    claims: Counter[tuple[str, int]] = Counter()
    for number, sponsor in enumerate(sponsors):
        for spelling, linked_by in sponsor.spellings.items():
            if old := before.get(spelling, {}).get("sponsor_id"):
                is_named = comparable(sponsor.name) == comparable(old)
                claims[old, number] += (
                    10**9 if is_named else 1 if linked_by == BY_OVERRIDE else 1000
                )
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for old, number in sorted(claims, key=lambda claim: (-claims[claim], claim)):
        if number not in ids and old not in taken:
            ids[number] = old
            taken.add(old)
    taken |= {row["sponsor_id"] for row in before.values()}  # a retired id is not given again
    for number, sponsor in enumerate(sponsors):
        attempt = 0
        while number not in ids:
            if (fresh := _fresh_id(sponsor, attempt)) not in taken:
                ids[number] = fresh
                taken.add(fresh)
            attempt += 1
    return [ids[number] for number in range(len(sponsors))]


def _name(sponsor: Sponsor, counts: Counter[Spelling]) -> str:
    """The name that a person gave, else the commonest of the whole and readable spellings."""
    if sponsor.name and not _SPONSOR_ID.fullmatch(sponsor.name):
        return sponsor.name
    uses: Counter[str] = Counter()
    for spelling in sponsor.spellings:
        uses[comparable(_tidy(spelling))] += counts[spelling]

    def merit(spelling: Spelling) -> tuple[bool, bool, int, bool, int, int, str]:
        text = _tidy(spelling)
        is_whole = not read_spelling(spelling).is_partial
        return (
            is_whole,
            "/" not in text,
            uses[comparable(text)],
            not text.isupper(),
            counts[spelling],
            len(text),
            text,
        )

    return _tidy(max(sponsor.spellings, key=merit))


def _tidy(spelling: Spelling) -> str:
    text = spelling.buyer or spelling.advertiser
    return _PARTY_TAG.sub("", without_codes(text)) or text


def _distinct_names(names: Sequence[str], ids: Sequence[str]) -> list[str]:
    """So that adding up by name gives the same as adding up by id."""
    uses = Counter(map(comparable, names))
    return [
        name if uses[comparable(name)] == 1 else f"{name} [{sponsor_id}]"
        for name, sponsor_id in zip(names, ids, strict=True)
    ]
