"""Adds the counted dollars up by broadcast week, by sponsor and by station, to the cent."""

import pyarrow as pa

from deepform_dagster.ledger.arrow import conformed, numbered, query
from deepform_dagster.schema.ledger import (
    BUY_WEEKS,
    PLACE_NAMES,
    SPENDING,
    SPONSORS,
    STATIONS,
    UNKNOWN_YEAR,
    WEEKLY_AMOUNTS,
)
from deepform_dagster.schema.sponsors import SIDES

_WHERE = ["station", *PLACE_NAMES]
_WHO = ["sponsor_id", "sponsor", "fec_committee_id", *SIDES.names]
_TOTALS = {"": "is_counted", "ordered_": "measure = 'ordered'", "invoiced_": "measure = 'invoiced'"}
_PARTS = {"estimated_": "is_prorated", "needs_review_": "needs_review"}
# A cable operator's systems share its name.
_STATION_KEY = """coalesce(
    if(service IN ('TV', 'AM', 'FM'), call_sign, NULL), '#' || facility_id, call_sign, ''
)"""


def weeks_of_buys(buys: pa.Table, charges: pa.Table, outlets: pa.Table) -> pa.Table:
    """Gives BUY_WEEKS. A week's share is a difference of running totals, so no cent is lost."""
    sums = [f"sum(share) FILTER ({counts}) AS {total}amount" for total, counts in _TOTALS.items()]
    sums += [
        f"coalesce(sum(share) FILTER ({counts} AND {condition}), 0) AS {total}{part}amount"
        for total, counts in _TOTALS.items()
        for part, condition in _PARTS.items()
    ]
    where = (f"if(outlet IS NULL, buys.{name}, outlets.{name}) AS {name}" for name in _WHERE)
    weeks = query(
        f"""
        WITH weeks AS (
            SELECT *, last_day - first_day + 1 AS days, unnest(coalesce(
                generate_series(date_trunc('week', first_day), last_day, INTERVAL 7 DAY), [NULL]
            ))::DATE AS week
            FROM charges
        ), shares AS (
            SELECT *, is_estimate OR first_day < week OR last_day > week + 6 AS is_prorated,
                0.01 * if(week IS NULL, cents,
                    cents::HUGEINT * least(week + 7 - first_day, days) // days
                    - cents::HUGEINT * greatest(week - first_day, 0) // days
                )::DECIMAL(18, 0) AS share
            FROM weeks
        ), sums AS (
            SELECT buy, outlet, week, {", ".join(sums)}, bool_or(is_prorated) AS is_estimate,
                CASE WHEN NOT bool_or(is_counted AND measure != 'invoiced') THEN 'invoiced'
                    WHEN bool_or(measure = 'invoiced') THEN 'mixed' ELSE 'ordered'
                END AS amount_basis
            FROM shares WHERE share != 0 GROUP BY ALL
        )
        -- An order's week that an invoice covers, but bills nothing for, comes to nothing.
        SELECT sums.* REPLACE (coalesce(amount, 0) AS amount), buy_id, election_year,
            {", ".join(where)}
        FROM sums JOIN buys ON buys.row = buy LEFT JOIN outlets USING (outlet)
        ORDER BY buy_id, week, outlet
        """,
        buys=numbered(buys.select(["buy_id", "election_year", *_WHERE])),
        charges=charges,
        outlets=outlets,
    )
    return conformed(weeks, BUY_WEEKS)


def shared_places(buys: pa.Table, charges: pa.Table, outlets: pa.Table) -> pa.Table:
    """Gives each buy's station and place. One at several stations has only what they share."""
    shared = (
        f"if(min({n}) = max({n}) AND count({n}) = count(*), min({n}), NULL) AS {n}"
        for n in PLACE_NAMES
    )
    return query(
        f"""
        WITH split AS (
            SELECT buy AS row, string_agg(DISTINCT station, '+' ORDER BY station) AS station,
                {", ".join(shared)}
            FROM charges JOIN outlets USING (outlet) GROUP BY buy
        )
        SELECT {", ".join(f"if(split.row IS NULL, buys.{n}, split.{n}) AS {n}" for n in _WHERE)}
        FROM buys LEFT JOIN split ON split.row = buys.row ORDER BY buys.row
        """,
        buys=numbered(buys.select(_WHERE)),
        charges=charges.select(["buy", "outlet"]),
        outlets=outlets,
    )


def spending_of(buys: pa.Table, buy_weeks: pa.Table) -> pa.Table:
    sums = (f"sum({column.name}) AS {column.name}" for column in WEEKLY_AMOUNTS)
    keys = ", ".join(["sponsor", "station", "week", *_WHO[:1], *_WHO[2:], *PLACE_NAMES])
    spending = query(
        f"""
        SELECT {keys}, election_year, sum(amount) AS amount, {", ".join(sums)},
            bool_or(is_estimate) AS is_estimate,
            if(min(amount_basis) = max(amount_basis), min(amount_basis), 'mixed') AS amount_basis
        FROM buy_weeks JOIN buys USING (buy_id) GROUP BY ALL ORDER BY {keys}, election_year
        """,
        buys=buys.select(["buy_id", *_WHO]),
        buy_weeks=buy_weeks,
    )
    return conformed(spending, SPENDING)


def sponsor_totals(buys: pa.Table, profiles: pa.Table) -> pa.Table:
    sponsors = query(
        """
        FROM (
            SELECT sponsor_id, election_year, sum(amount) AS amount, count(*) AS buys,
                sum(needs_review_amount) AS needs_review_amount
            FROM buys GROUP BY ALL
        ) LEFT JOIN profiles USING (sponsor_id, election_year)
        ORDER BY amount DESC, sponsor_id, election_year
        """,
        buys=buys,
        profiles=profiles,
    )
    return conformed(sponsors, SPONSORS)


def station_totals(
    buys: pa.Table, buy_weeks: pa.Table, files: pa.Table, listed: pa.Table, licensed: pa.Table
) -> pa.Table:
    """Gives STATIONS: those with buys or files, those that were listed, and all licensed ones."""
    place = ", ".join(PLACE_NAMES)
    stations = query(
        f"""
        WITH facts AS (
            SELECT election_year, {place}, amount, needs_review_amount, buy_id FROM buy_weeks
            UNION ALL BY NAME SELECT election_year, {place}, amount, buy_id
                FROM buys ANTI JOIN buy_weeks USING (buy_id)
            UNION ALL BY NAME SELECT *, true AS is_listed FROM files
            UNION ALL BY NAME SELECT *, true AS is_listed FROM listed
                WHERE election_year IN (SELECT election_year FROM files)
            UNION ALL BY NAME SELECT election_year, {place}
                FROM licensed, (SELECT DISTINCT election_year FROM files)
                WHERE election_year != '{UNKNOWN_YEAR}'
        )
        SELECT election_year, {", ".join(f"min({name}) AS {name}" for name in PLACE_NAMES)},
            bool_or(is_listed IS true) AS is_listed,
            sum(needs_review_amount) AS needs_review_amount,
            count(DISTINCT buy_id) AS buys, count(file_id) AS files_listed,
            count(*) FILTER (is_read) AS files_read, count(*) FILTER (is_failed) AS files_failed,
            count(*) FILTER (is_awaiting_review) AS files_awaiting_review,
            coalesce(sum(amount), if(
                bool_or(is_listed) AND files_read = files_listed AND count(buy_id) = 0, 0, NULL
            )) AS amount
        FROM (
            -- The row of unknown stations has no place, even if some of its buys have a market.
            SELECT * REPLACE (
                {", ".join(f"if(key = '', NULL, {name}) AS {name}" for name in PLACE_NAMES)}
            ) FROM (SELECT *, {_STATION_KEY} AS key FROM facts)
        ) GROUP BY election_year, key ORDER BY 2, key, election_year
        """,
        buys=buys,
        buy_weeks=buy_weeks,
        files=files,
        listed=listed,
        licensed=licensed,
    )
    return conformed(stations, STATIONS)
