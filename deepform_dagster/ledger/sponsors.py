"""Gives every spelling of a sponsor's name its sponsor: an id, a name and an FEC committee."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

import lightgbm as lgb
import pyarrow as pa

from deepform_dagster.garbage import without_garbage_collection
from deepform_dagster.ledger.arrow import query, with_columns
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.files import describe_files, with_files
from deepform_dagster.ledger.linking.linker import load_pair_model
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.spellings import SPONSOR_MODEL, Spellings, completing_buyer
from deepform_dagster.ledger.linking.sponsor_text import is_name
from deepform_dagster.ledger.overrides import BY_MODEL, Overrides, Sponsor
from deepform_dagster.ledger.places.locate import locate
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsor_ids import earlier_rows, fresh_id, lasting_ids
from deepform_dagster.ledger.sponsor_titles import distinct_titles, title_of
from deepform_dagster.schema.kinds import KINDS_WITH_LINES
from deepform_dagster.schema.sponsors import OVERRIDES, SPELLINGS
from deepform_dagster.schema.table import Row

SPONSOR_COLUMNS = ("sponsor_id", "sponsor", "fec_committee_id", "fec_candidate_id")
# The least confidence in an advertiser that makes a sponsor with no other spelling to back it.
# On any other paper, such as a cover sheet, a person must have confirmed it.
_SURE_ON_A_BUY, _SURE_ON_A_FORM = 0.5, 0.9


def link_sponsors(
    documents: pa.Table,
    listing: pa.Table,
    *,
    previous: pa.Table | None = None,
    overrides: pa.Table | None = None,
    references: References | None = None,
) -> pa.Table:
    """SPELLINGS for the documents. Passing the last result as `previous` keeps its ids."""
    references = references or References()
    documents = with_files(documents, describe_files(documents, listing))
    documents = with_columns(documents, locate(documents, references))
    spellings, order = _spellings(documents)
    uses = query(
        f"""
        SELECT spelling, count(DISTINCT coalesce(sha256, file_id)) AS files, bool_or(
            coalesce(advertiser_confidence, 1) >= CASE
                WHEN kind IN {KINDS_WITH_LINES} THEN {_SURE_ON_A_BUY}
                WHEN kind = 'disclosure' THEN {_SURE_ON_A_FORM} ELSE 1
            END
        ) AS is_sure
        FROM documents WHERE status IS DISTINCT FROM 'error' GROUP BY ALL
        """,
        documents=documents.select(
            ["file_id", "sha256", "status", "kind", "advertiser_confidence"]
        ).append_column("spelling", order),
    )
    counts: Counter[Spelling] = Counter()
    sure = set()
    # A name that has had a sponsor keeps it, however a later model or version rates it.
    known = set() if previous is None else set(previous["advertiser"].to_pylist())
    for number, files, is_sure in zip(*uses.to_pydict().values(), strict=True):
        spelling = spellings[number]
        counts[spelling] += files
        is_sure = is_sure or spelling.advertiser in known
        if (is_sure and is_name(spelling.advertiser)) or is_name(spelling.buyer):
            sure.add(spelling)
    return link_spellings(
        counts,
        doubtful=counts.keys() - sure,
        previous=previous,
        overrides=overrides,
        references=references,
    )


def sponsors_of(documents: pa.Table, spellings: pa.Table) -> pa.Table:
    """Gives each document's SPONSOR_COLUMNS. The documents have their listing's and place's."""
    options: dict[tuple[str, str], list[tuple[Spelling, int]]] = defaultdict(list)
    linked = list(keys_of_rows(spellings))
    for row, spelling in enumerate(linked):
        options[spelling[:2]].append((spelling, row))
    exact = {spelling: row for row, spelling in enumerate(linked)}

    def nearest(spelling: Spelling) -> int | None:
        """An order that the ledger splits by station was linked under its first station only."""
        rows = options.get(spelling[:2]) or options.get((spelling.advertiser, ""), [])
        shared = [sum(map(str.__eq__, spelling, other)) for other, _ in rows]
        return rows[shared.index(max(shared))][1] if rows else None

    own, order = _spellings(documents)
    found = pa.array([exact[s] if s in exact else nearest(s) for s in own], pa.int64())
    return spellings.select(SPONSOR_COLUMNS).take(found.take(order))


def _spellings(documents: pa.Table) -> tuple[list[Spelling], pa.Array]:
    """The documents' spellings, and each document's place among them."""
    rows, order = distinct_rows(documents, Spelling._fields)
    texts = ([cell or "" for cell in row] for row in rows)
    return [
        Spelling(name, completing_buyer(name, buyer), state, market, year * year.isdecimal())
        for name, buyer, state, market, year in texts
    ], order


def keys_of_rows(spellings: pa.Table) -> Iterator[Spelling]:
    rows, order = distinct_rows(spellings, Spelling._fields)
    keys = [Spelling(*(cell or "" for cell in row)) for row in rows]
    return (keys[number] for number in order.to_pylist())


@without_garbage_collection()
def link_spellings(
    counts: Counter[Spelling],
    *,
    doubtful: Collection[Spelling] = (),
    previous: pa.Table | None = None,
    overrides: pa.Table | None = None,
    references: References | None = None,
    model: lgb.Booster | None = None,
) -> pa.Table:
    """Gives SPELLINGS. A `doubtful` spelling can join a sponsor, but does not make one."""
    references = references or References()
    decisions = Overrides(OVERRIDES.from_rows([]) if overrides is None else overrides)
    stored = (
        {}
        if previous is None
        else dict(zip(keys_of_rows(previous), previous.to_pylist(), strict=True))
    )
    before = earlier_rows(stored, counts)
    # Spellings that have gone are linked too, so that their sponsor's id outlives them.
    names = [each for each in {*counts, *before} if each.advertiser or each.buyer]
    clusters = Spellings(names, references.register).link(model or load_pair_model(SPONSOR_MODEL))
    titled = partial(_title, counts, before, references)
    sponsors = decisions.apply(clusters, before, partial(_known_as, titled, before))
    sponsors = [sponsor for sponsor in sponsors if not _is_junk(sponsor, doubtful)]
    ids = lasting_ids(sponsors, before, {row["sponsor_id"] for row in stored.values()})
    titles = distinct_titles(sponsors, list(map(titled, sponsors)), ids, before)
    rows = (
        {name: value or None for name, value in spelling._asdict().items()}
        | {"sponsor_id": sponsor_id, "sponsor": title, "linked_by": linked_by}
        | fec_ids
        for sponsor, sponsor_id, title in zip(sponsors, ids, titles, strict=True)
        for fec_ids in [_fec_ids(sponsor, references)]
        for spelling, linked_by in sponsor.spellings.items()
    )
    return SPELLINGS.from_rows(rows).sort_by([(name, "ascending") for name in Spelling._fields])


def _is_junk(sponsor: Sponsor, doubtful: Collection[Spelling]) -> bool:
    spellings = sponsor.spellings.items()
    return not sponsor.committee_key and all(
        s in doubtful and by == BY_MODEL for s, by in spellings
    )


def _fec_ids(sponsor: Sponsor, references: References) -> Row:
    committee = references.committees.get(sponsor.committee_key or "")
    return {
        "fec_committee_id": committee.id if committee else sponsor.committee_key,
        "fec_candidate_id": committee and committee.candidate and committee.candidate.id,
    }


def _title(
    counts: Counter[Spelling],
    before: Mapping[Spelling, Row],
    references: References,
    sponsor: Sponsor,
) -> str:
    return title_of(sponsor, references.committees.get(sponsor.committee_key or ""), counts, before)


def _known_as(
    titled: Callable[[Sponsor], str], before: Mapping[Spelling, Row], sponsor: Sponsor
) -> Iterator[str]:
    """Everything that a person might write in an override to mean this sponsor."""
    for spelling in sponsor.spellings:
        row = before.get(spelling, {})
        yield from filter(None, (row.get("sponsor_id"), row.get("sponsor"), spelling.advertiser))
    yield from (titled(sponsor), fresh_id(sponsor, 0))
