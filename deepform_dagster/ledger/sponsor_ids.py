"""Gives sponsors ids that last from one release to the next."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.overrides import BY_OVERRIDE, Sponsor
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable


def earlier_rows(stored: Mapping[Spelling, Row], now: Iterable[Spelling]) -> dict[Spelling, Row]:
    """The stored rows, under the spellings that they stand for now.

    A row stored before its place or year was known passes to the spellings that have them.
    """
    by_name = defaultdict(list)
    for spelling in now:
        by_name[spelling[:2]].append(spelling)
    rows = {}
    for old, row in stored.items():
        same = by_name.get(old[:2], ())
        heirs = [] if old in same else [new for new in same if _completes(new, old)]
        for spelling in heirs or [old]:
            rows[spelling] = stored.get(spelling, row)
    return rows


def _completes(new: Spelling, old: Spelling) -> bool:
    return all(was in ("", value) for was, value in zip(old, new, strict=True))


def fresh_id(sponsor: Sponsor, attempt: int) -> str:
    seed = sponsor.committee_key or min(comparable(a + buyer) for a, buyer, *_ in sponsor.spellings)
    return "S" + hashlib.sha256(f"{seed}|{attempt}".encode()).hexdigest()[:10]


def lasting_ids(
    sponsors: Sequence[Sponsor], before: Mapping[Spelling, Row], retired: Collection[str]
) -> list[str]:
    """An id stays with most of its spellings, not counting those that a person has moved.

    An id in `retired` is not given to a new sponsor.
    """
    claims: Counter[tuple[str, int]] = Counter()
    for number, sponsor in enumerate(sponsors):
        held = {
            (before[spelling]["sponsor_id"], spelling[:2], linked_by)
            for spelling, linked_by in sponsor.spellings.items()
            if before.get(spelling, {}).get("sponsor_id")
        }
        for old, _, linked_by in held:
            is_named = comparable(sponsor.name) == comparable(old)
            claims[old, number] += 10**9 if is_named else 1 if linked_by == BY_OVERRIDE else 1000
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for old, number in sorted(claims, key=lambda claim: (-claims[claim], claim)):
        if number not in ids and old not in taken:
            ids[number] = old
            taken.add(old)
    taken.update(retired)
    for number, sponsor in enumerate(sponsors):
        attempt = 0
        while number not in ids:
            if (fresh := fresh_id(sponsor, attempt)) not in taken:
                ids[number] = fresh
                taken.add(fresh)
            attempt += 1
    return [ids[number] for number in range(len(sponsors))]
