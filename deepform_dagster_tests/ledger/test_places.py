"""From a printed channel, a listing and a page to the licensed station."""

from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.station_clues import station_clues
from deepform_dagster.ledger.places.locate import locate
from deepform_dagster.ledger.places.markets import market_named
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.places import Clue, clues_column, clues_in
from deepform_dagster_tests.ledger.papers import contract, ledger_of
from deepform_dagster_tests.ledger.reference_files import cdbs, lms, zipped
from deepform_dagster_tests.models.pages import page_of


def document(station, page="", **columns):
    clues = station_clues(page_of(page), station) if page else None
    return {"station": station, "station_clues": clues, "kind": "contract"} | columns


def located(stations, *documents):
    names = {name for each in documents for name in each}
    table = pa.table({name: [each.get(name) for each in documents] for name in names})
    return locate(table, References(stations=stations)).to_pylist()


def call_signs(stations, *documents):
    return [place["call_sign"] for place in located(stations, *documents)]


@pytest.mark.parametrize(
    ("printed", "page", "call_sign"),
    [
        ("WAAA", "", "WAAA"),
        ("WAAA2", "", "WAAA"),
        ("WBBB+WAAA", "", "WBBB"),
        ("ECCC", "", "KCCC"),
        ("GHX", "", "WHX"),
        ("EAAA", "", None),
        ("EAAA", "WAAA+ CW (EAAA)", "WAAA"),
        ("EAAA", "Visit www.kaaanews.com", "KAAA"),
        ("EAAA", "Station: EAAA      Market: Reno", "KAAA"),
        ("EAAA", "Dayton (EAAA)", "WAAA"),
        ("EAAA", "EAAA\n1 Tower Road\nReno, NV 89501", "KAAA"),
        ("EAAA", "Remit to:\nReno, NV 89501", None),
        ("ECCC", "Market: Dayton", None),
        ("ZNWS", "WBBB Television\nDayton, OH 45402", "WBBB"),
        ("WAAB", "WAAB        WAAA-TV", "WAAA"),
        ("WAAB", "", None),
        ("KAAA", "KAAA\nDayton, OH 45402", "KAAA"),
        ("KAAA", "KAAA     www.waaa.com\nDayton, OH 45402", "WAAA"),
        ("WBBB-FM", "", "WBBB-FM"),
        ("WBBB", "WBBB-AM Radio", "WBBB-AM"),
        *((word, "", None) for word in ("USD", "WWW", "WEST", "KZZZ", None)),
    ],
)
def test_the_page_and_the_table_give_the_licensed_station(stations, printed, page, call_sign):
    assert call_signs(stations, document(printed, page)) == [call_sign]


def test_a_rep_firms_address_is_not_the_stations(stations):
    order = document("EAAA", "Rep Firm\nReno, NV 89501", kind="rep_order")
    assert call_signs(stations, order) == [None]


def test_other_documents_settle_a_code_and_a_form(stations):
    assert call_signs(
        stations,
        document("EAAA", "Dayton (EAAA)", file_id="a"),
        document(None, kind="disclosure", file_id="a"),
        document("EAAA", file_id="b"),
        document(None, kind="disclosure", file_id="c"),
    ) == ["WAAA", "WAAA", "WAAA", None]


def test_the_listing_wins_unless_the_page_names_a_sister_station(stations):
    listed = {"call_sign": "WAAA-TV", "facility_id": "1", "service": "TV"}
    printed = (document(each, **listed) for each in ("EAAA", "WAAB", "KAAA", None, "WBBB"))
    assert call_signs(stations, *printed) == ["WAAA"] * 4 + ["WBBB"]


def test_a_cable_systems_id_is_not_a_stations(stations):
    (place,) = located(
        stations, document("5557", "Market: Reno", facility_id="000001", service="CABLE")
    )
    assert (place["call_sign"], place["market"], place["state"]) == (None, "Reno", "NV")


def test_a_low_power_station_gets_the_market_of_its_city_or_its_pages(stations):
    places = located(
        stations, document("WLLL"), document("WRRR", "Market: Toledo"), document("WRRR")
    )
    assert [place["market"] for place in places] == ["Dayton", "Toledo", "Toledo"]
    assert located(stations, document("WRRR", "Market: Reno"))[0]["market"] is None


def test_without_the_table_only_the_listing_and_the_page_speak():
    listed = {"call_sign": "KCCC-TV", "market": "SACRAMENTO-STOCKTON-MODESTO", "state": "CA"}
    places = located(
        None, document("WAAA"), document("EAAA"), document("WWW"), document("E", **listed)
    )
    assert [(each["call_sign"], each["market"]) for each in places] == [
        ("WAAA", None),
        (None, None),
        (None, None),
        ("KCCC", "Sacramnto-Stkton-Modesto"),
    ]


@pytest.mark.parametrize(
    ("text", "market"),
    [
        ("Greenville-Spartanburg-Asheville-Anderson", "Greenvll-Spart-Ashevll-And"),
        ("Greenville-New Bern-Washington", "Greenville-N.Bern-Washngtn"),
        ("Fort Wayne", "Ft. Wayne"),
        ("COLUMBUS OH", "Columbus OH"),
        ("Wichita Falls", "Wichita Falls & Lawton"),
        ("Columbus", None),
        ("Nielsen Live", None),
    ],
)
def test_a_market_has_one_spelling(text, market):
    assert market_named(text) == market


def test_a_market_is_also_spelled_out():
    ledger = ledger_of(contract(5, call_sign="KCCC", market="SACRAMNTO-STKTON-MODESTO", state="CA"))
    for table in ledger.buys, ledger.spending, ledger.stations, ledger.changes:
        assert table["market_name"].to_pylist() == ["Sacramento-Stockton-Modesto"]


def test_both_layouts_give_the_same_stations_zipped_or_not(stations, tmp_path):
    (tmp_path / "lms").mkdir()
    (tmp_path / "lms" / "facility.zip").write_bytes(zipped("facility.dat", lms()))
    table = References(stations=stations).facilities.table
    assert References(stations=tmp_path / "lms").facilities.table == table
    assert table.slice(1, 1).to_pylist()[0] == {
        **{"call_sign": "WBBB", "facility_id": "2", "service": "TV", "market": "Dayton"},
        **{"state": "OH", "network": "MyNetworkTV", "city": "DAYTON", "is_low_power": False},
    }


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("facility.dat", cdbs()[:-9], "cut off"),
        ("facility.dat", b"<html>Busy</html>", "not the FCC's facility table"),
        ("facility.dat", lms().replace(b"service_code", b"code"), "no column named service_code"),
        ("facility.dat", b"a|b|^|\n" * 9, "do not have the 30 columns"),
        ("facility.zip", zipped("other.dat", b""), "holds no facility.dat"),
        ("facility.zip", b"PK", "not a zip file"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(DeepformError, match=f"{name}.*{cause}"):
        References(stations=tmp_path).facilities  # noqa: B018


def test_a_parsed_table_is_kept_until_its_file_changes(stations, monkeypatch):
    def count():
        return len(References.in_home(stations.parent).facilities.table)

    before = count()
    with monkeypatch.context() as patch:
        patch.delattr("deepform_dagster.ledger.references.read_facility_rows")
        assert count() == before
    cached = stations.parent / "cache" / "references" / "facilities"
    cached.write_bytes(cached.read_bytes()[:200])
    assert count() == before
    (stations / "facility.dat").write_bytes(cdbs().partition(b"\n")[2])
    assert count() == before - 1


def test_the_newest_daily_table_is_downloaded_and_a_bad_one_replaces_nothing(site, home):
    daily = site / f"{datetime.now(UTC) - timedelta(days=1):%m-%d-%Y}" / "facility.zip"
    daily.parent.mkdir()
    daily.write_bytes(zipped("facility.dat", lms()))
    CliRunner().invoke(app, ["stations"], catch_exceptions=False)
    daily.write_bytes(zipped("facility.dat", b"Down for maintenance"))
    with pytest.raises(DeepformError, match=r"Cannot download.*not the FCC's facility table"):
        CliRunner().invoke(app, ["stations"], catch_exceptions=False)
    assert (home / "stations" / "facility.dat").read_bytes() == lms()


@given(
    st.lists(st.builds(Clue, st.sampled_from(["call", "market"]), st.text("aB :,-", min_size=1)))
)
def test_clues_come_back_as_they_were_stored(clues):
    assert clues_in(clues_column(clues)) == clues
