from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from deepform_dagster_tests.ledger.reference_files import cdbs
from deepform_dagster_tests.pipeline.conftest import home, lake  # noqa: F401

COMMITTEES = """\
C00000001|QUILL FOR OHIO||||DAYTON|OH|45402|P|S|DEM|Q|||S0OH00001
C00000002|FRIENDS OF BILL TARN||||RENO|NV|89501|P|H|REP|Q|||H0NV02001
C00000003|BRIGHTER BRIDGES ACTION, INC.||||AUSTIN|TX|78701|U|O||Q|||
C00000004|ADA QUILL VICTORY FUND||||DAYTON|OH|45402|J|N||Q|||S0OH00001
C00000005|NHWC||||AUSTIN|TX|78701|U|Y||M|||
"""
CANDIDATES = """\
S0OH00001|QUILL, ADA M.|DEM|2020|OH|S|00|C|C|C00000001|||DAYTON|OH|45402
H0NV02001|TARN, WILLIAM MR. JR|REP|2020|NV|H|02|I|C|C00000002|||RENO|NV|89501
"""


@pytest.fixture
def fec(tmp_path):
    folder = tmp_path / "fec"
    folder.mkdir()
    (folder / "cm.txt").write_text(COMMITTEES)
    (folder / "cn.txt").write_text(CANDIDATES)
    return folder


@pytest.fixture
def stations(tmp_path):
    folder = tmp_path / "stations"
    folder.mkdir()
    (folder / "facility.dat").write_bytes(cdbs())
    return folder


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that is served on loopback in place of the FEC's and the FCC's."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        for name in "DEEPFORM_FEC_URL", "DEEPFORM_STATIONS_URL":
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
        yield folder
        server.shutdown()
