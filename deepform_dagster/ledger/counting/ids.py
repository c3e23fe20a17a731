"""Gives each buy an id that no other buy has had."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import pyarrow as pa

from deepform_dagster.ledger.arrow import conformed, query
from deepform_dagster.ledger.counting.entries import Entry
from deepform_dagster.schema.ledger import BUY_IDS


class BuyIds:
    """Makes ids from a buy's station and number, so that two lakes agree on them.

    Where two buys share those, the record of earlier ids says which of them had the id first.
    """

    def __init__(self, earlier: pa.Table | None) -> None:
        self._earlier = conformed(BUY_IDS.from_rows([]) if earlier is None else earlier, BUY_IDS)
        ids, *documents = self._earlier.to_pydict().values()
        self._used = set(ids)
        self._given: dict[str, str] = {}
        self._claims: dict[str, list[tuple[str, int, str | None]]] = defaultdict(list)
        for buy_id, content, page, name in zip(ids, *documents, strict=True):
            self._claims[content].append((buy_id, page, name))

    def of(self, name: str, entries: Sequence[Entry]) -> str:
        first = _hashed(name, 1)
        claims = [
            (page != entry.first_page, made_from is not None, buy_id != first, buy_id)
            for entry in entries
            for buy_id, page, made_from in self._claims.get(entry.content, ())
            if buy_id not in self._given
            and (made_from == name if made_from else page == entry.first_page or buy_id == first)
        ]
        fresh = (_hashed(name, n) if n > 1 else first for n in count(1))
        buy_id = min(claims)[-1] if claims else next(i for i in fresh if i not in self._used)
        self._used.add(buy_id)
        self._given[buy_id] = name
        return buy_id

    def record(self, documents: pa.Table) -> pa.Table:
        """Gives BUY_IDS: the earlier rows, and those of the documents that now have a buy."""
        names = {"buy_id": list(self._given), "name": list(self._given.values())}
        return query(
            """
            SELECT buy_id, sha256, first_page, if(bool_or(name IS NULL), NULL, min(name)) AS name
            FROM (
                FROM earlier UNION ALL
                SELECT buy_id, coalesce(sha256, file_id), first_page, name
                FROM documents JOIN names USING (buy_id)
            ) GROUP BY ALL ORDER BY ALL
            """,
            earlier=self._earlier,
            documents=documents.select(["buy_id", "sha256", "file_id", "first_page"]),
            names=pa.table(names, pa.schema(dict.fromkeys(names, pa.string()))),
        )


def _hashed(name: str, attempt: int) -> str:
    return "B" + hashlib.sha256(f"{name}|{attempt}".encode()).hexdigest()[:14]
