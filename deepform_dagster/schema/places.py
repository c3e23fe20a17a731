"""Where an ad aired: the licensed station, and the FCC's table of them."""

from collections.abc import Iterable
from typing import NamedTuple

from deepform_dagster.schema.table import Column, Table

STATION_CLUES = Column(
    "station_clues",
    "text",
    "What else its first page says of the station: call signs, web address, market, letterhead.",
)

PLACE_COLUMNS = (
    Column(
        "call_sign",
        "text",
        "The licensed station that carries the printed channel, or the cable operator. "
        "A radio station keeps its band, as in `WBZ-AM`.",
    ),
    Column("facility_id", "text", "The FCC's id of that station or cable system."),
    Column("service", "text", "`TV`, `CABLE`, `FM` or `AM`."),
    Column("market", "text", "The station's television market, in one spelling for all sources."),
    Column("state", "text", "The state of the station's community of license."),
    Column("network", "text", "The network of the station's main channel."),
)

PLACES = Table("places", "One row per document, in the documents' order.", PLACE_COLUMNS)

FACILITIES = Table(
    "facilities",
    "One row per licensed TV or radio station in the FCC's facility table.",
    (
        *PLACE_COLUMNS,
        Column("city", "text", "The station's community of license."),
        Column("is_low_power", "boolean", "It is a low-power or Class A station, or a translator."),
    ),
)


class Clue(NamedTuple):
    kind: str  # call, site, market, beside, radio, studio or remit
    value: str


def clues_column(clues: Iterable[Clue]) -> str | None:
    return "; ".join(f"{kind}:{value.replace(';', ',')}" for kind, value in clues) or None


def clues_in(column: str | None) -> list[Clue]:
    """Reads a value of the `station_clues` column."""
    return [Clue(*clue.partition(":")[::2]) for clue in column.split("; ")] if column else []
