"""Builds every table of a release from documents, line items and the listing."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.arrow import conformed, numbered, query, rows_for, with_columns
from deepform_dagster.ledger.counting.count import Counted, count_buys, verdicts_of
from deepform_dagster.ledger.counting.ids import BuyIds
from deepform_dagster.ledger.counting.outlets import find_outlets
from deepform_dagster.ledger.counting.schedules import add_up_lines
from deepform_dagster.ledger.coverage import cover_files, settle_years
from deepform_dagster.ledger.files import describe_files, with_files
from deepform_dagster.ledger.places.locate import locate
from deepform_dagster.ledger.places.markets import with_market_names
from deepform_dagster.ledger.profiles.buys import describe_buys
from deepform_dagster.ledger.profiles.sponsors import profile_sponsors
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.spending import (
    shared_places,
    spending_of,
    sponsor_totals,
    station_totals,
    weeks_of_buys,
)
from deepform_dagster.ledger.sponsors import sponsors_of
from deepform_dagster.ledger.spots import spot_rules, spots_of
from deepform_dagster.schema.ledger import (
    BUYS,
    CHANGES,
    LISTED_STATIONS,
    PLACE_NAMES,
    RELEASED_DOCUMENTS,
)


@dataclass(frozen=True)
class Ledger:
    """A release's tables, but for `line_items` and `spots`, which are too big to hold."""

    files: pa.Table
    """One row per file and year in which it has documents, with how far it has got."""
    documents: pa.Table
    buys: pa.Table
    buy_weeks: pa.Table
    spending: pa.Table
    sponsors: pa.Table
    stations: pa.Table
    changes: pa.Table
    spot_rules: pa.Table
    visitors: pa.Table
    """Documents whose buy is in another year, here under the buy's `election_year`."""
    strangers: pa.Table
    """Documents of other years, in files whose line items a year needs."""
    buy_ids: pa.Table
    """BUY_IDS, for the next count."""
    undated_failures: int
    """The files of any year that could not be read, and whose folder names no year."""

    @property
    def years(self) -> list[str]:
        return sorted(pc.unique(self.files_with_lines["election_year"]).to_pylist())

    @property
    def files_with_lines(self) -> pa.Table:
        """Each `election_year` with every `file_id` whose line items its release needs."""
        names = ["election_year", "file_id"]
        both = [table.select(names) for table in (self.files, self.spot_rules)]
        return pa.concat_tables(both).group_by(names, use_threads=False).aggregate([])

    @property
    def buy_documents(self) -> pa.Table:
        """The documents, and those of other years that belong to these buys."""
        is_one_year = len(pc.unique(self.buys["election_year"])) == 1
        return pa.concat_tables([self.documents, self.visitors]) if is_one_year else self.documents

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The tables that are cut by year."""
        found = {field.name: getattr(self, field.name) for field in fields(self)}
        return {k: v for k, v in found.items() if "election_year" in getattr(v, "column_names", ())}

    def of_year(self, year: str) -> "Ledger":
        """Cuts out one release. A buy is in the year of the document that counts."""
        return replace(self, **{name: _of_year(table, year) for name, table in self.tables.items()})

    def spots(self, line_items: pa.Table) -> pa.Table:
        return spots_of(line_items, self.spot_rules)

    def own_lines(self, line_items: pa.Table) -> pa.Table:
        """Leaves out, for one year's ledger, the line items of other years' documents."""
        if not len(self.strangers):
            return line_items
        return line_items.filter(pc.invert(pc.is_in(_cited(line_items), _cited(self.strangers))))


def _of_year(table: pa.Table, year: str) -> pa.Table:
    mask = pc.equal(table["election_year"], year)
    return table if pc.all(mask).as_py() else table.filter(mask)


def _cited(table: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table["file_id"], table["first_page"].cast(pa.string()), "#")


def build_ledger(
    documents: pa.Table,
    line_items: pa.Table | Iterable[pa.Table],
    listing: pa.Table,
    spellings: pa.Table,
    references: References | None = None,
    listed_stations: pa.Table | None = None,
    buy_ids: pa.Table | None = None,
) -> Ledger:
    """Counts the documents. `listing` has a row per file, and `spellings` is `link_sponsors`'s.

    Line items can come in parts, if no document's are split between two.
    """
    references, ids = references or References(), BuyIds(buy_ids)
    files = describe_files(documents, listing)
    filed = numbered(with_files(documents, files))
    documents = with_columns(filed, locate(filed, references))
    documents = with_columns(documents, sponsors_of(documents, spellings))

    parts = [line_items] if isinstance(line_items, pa.Table) else line_items
    lines = pa.concat_tables(add_up_lines(documents, part) for part in parts)
    outlets = find_outlets(documents, lines, references)
    filed = with_columns(filed, sponsor_id=documents["sponsor_id"], licensee=documents["call_sign"])
    counted = count_buys(filed, lines, outlets, ids)

    documents = settle_years(with_columns(documents, verdicts_of(documents, counted)))
    files = cover_files(files, documents, listing, references)
    documents = _with_years_of_folders(documents, files)
    profiles = profile_sponsors(documents, spellings, references)
    buys = _with_place_and_sponsor(counted.buys, documents, profiles)
    buy_weeks = weeks_of_buys(buys, counted.charges, outlets.table)
    buys = with_columns(buys, shared_places(buys, counted.charges, outlets.table))
    buys = conformed(with_columns(buys, describe_buys(buys, documents, profiles, references)), BUYS)
    rules = spot_rules(counted.open_days, buys, documents, outlets)
    listed = LISTED_STATIONS.from_rows([]) if listed_stations is None else listed_stations
    listed = conformed(with_columns(listed, locate(listed, references)), LISTED_STATIONS)
    released = conformed(documents, RELEASED_DOCUMENTS)
    visitors = released.filter(pc.field("buy_election_year") != pc.field("election_year"))
    placed = {
        "buys": buys.sort_by(
            [(name, "ascending") for name in ("station", "contract_num", "buy_id")]
        ),
        "buy_weeks": buy_weeks,
        "spending": spending_of(buys, buy_weeks),
        "stations": station_totals(buys, buy_weeks, files, listed, _licensed(references)),
        "changes": _changes(counted, buys, documents),
        "spot_rules": rules,
    }
    return Ledger(
        **{name: with_market_names(table) for name, table in placed.items()},
        files=files,
        documents=released,
        sponsors=sponsor_totals(buys, profiles),
        visitors=with_columns(visitors, election_year=visitors["buy_election_year"]),
        strangers=_strangers(documents, rules),
        buy_ids=ids.record(documents),
        undated_failures=pc.sum(files["is_undated_failure"], min_count=0).as_py(),
    )


def _licensed(references: References) -> pa.Table:
    is_full_power = (pc.field("service") == "TV") & ~pc.field("is_low_power")
    return references.facilities.table.filter(is_full_power)


def _with_years_of_folders(documents: pa.Table, files: pa.Table) -> pa.Table:
    own = rows_for(
        documents["file_id"], files.select(["file_id", "follows_folder", "election_year"])
    )
    years = pc.if_else(own["follows_folder"], own["election_year"], documents["election_year"])
    return with_columns(documents, election_year=years)


def _with_place_and_sponsor(buys: pa.Table, documents: pa.Table, profiles: pa.Table) -> pa.Table:
    names = query(
        """
        SELECT sponsor, fec_committee_id, fec_candidate_id
        FROM buys LEFT JOIN profiles USING (sponsor_id, election_year) ORDER BY row
        """,
        buys=numbered(buys.select(["sponsor_id", "election_year"])),
        profiles=profiles,
    )
    places = documents.select(PLACE_NAMES).take(buys["place_row"])
    return with_columns(buys, names, places, url=documents["source"].take(buys["url_row"]))


def _changes(counted: Counted, buys: pa.Table, documents: pa.Table) -> pa.Table:
    events = counted.changes
    of_buys = buys.select([name for name in CHANGES.names if name in BUYS.names])
    cited = documents.select(["file_id", "first_page", "source"]).take(events["row"])
    changes = with_columns(of_buys.take(events["buy"]), events, cited, url=cited["source"])
    order = [("changed_on", "descending"), ("buy_id", "ascending"), ("step", "descending")]
    return conformed(changes, CHANGES).sort_by(order)


def _strangers(documents: pa.Table, rules: pa.Table) -> pa.Table:
    return query(
        """
        SELECT needed.election_year, file_id, first_page
        FROM (
            SELECT election_year, file_id FROM documents
            UNION SELECT election_year, file_id FROM rules
        ) AS needed JOIN documents USING (file_id)
        WHERE needed.election_year != documents.election_year ORDER BY ALL
        """,
        documents=documents.select(["file_id", "first_page", "election_year"]),
        rules=rules,
    )
