import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.sources.source import BlockedError
from deepform_dagster.workshop.labels import files
from deepform_dagster.workshop.labels.files import download_labeled_files, find_labeled_files
from deepform_dagster.workshop.labels.label import Label
from deepform_dagster_tests.sources.conftest import fcc  # noqa: F401

PDF = b"%PDF-1.4 small"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response({"/gone": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Location", "/pdf")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write({"/page": b"<html>", "/huge": PDF * 1000}.get(self.path, PDF))
            while self.path == "/endless":
                time.sleep(0.05)
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def labels_at(server, *names):
    return [Label(name, {}, url=f"http://127.0.0.1:{server.server_port}/{name}") for name in names]


def test_each_label_is_found_or_has_a_cause(tmp_path):
    for name in ("x/a.PDF", "a.parquet", "b.parquet", "x/c.pdf", "y/c.pdf", "v1.2.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    ids = ["a", "b", "c", "y/c", "v1.2", "v1.2.pdf", "../a", "d"]
    located = find_labeled_files([Label(file_id, {}) for file_id in ids], tmp_path)
    assert {key: path.read_text() for key, path in located.found.items()} == {
        "a": "x/a.PDF",
        "b": "b.parquet",
        "y/c": "y/c.pdf",
        "v1.2": "v1.2.pdf",
        "v1.2.pdf": "v1.2.pdf",
    }
    assert located.missing.keys() == {"c", "../a", "d"}
    assert "several" in located.missing["c"]


def test_a_wrong_folder_is_refused(tmp_path):
    with pytest.raises(DeepformError, match="no such folder"):
        find_labeled_files([], tmp_path / "absent")


def test_a_download_is_kept(server, tmp_path):
    for _ in range(2):
        located = download_labeled_files(labels_at(server, "moved"), tmp_path, tmp_path)
        assert located.found["moved"].read_bytes() == PDF
    assert server.requests == ["/moved", "/pdf"]


def test_each_failed_download_has_a_cause_and_spares_the_rest(server, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_DOWNLOAD_BYTES", 1000)
    labels = [
        *labels_at(server, "gone", "page", "huge", "pdf"),
        Label("bare", {}),
        Label("local", {}, url=(tmp_path / "a.pdf").as_uri()),
    ]
    located = download_labeled_files(labels, tmp_path / "saved", tmp_path)
    assert list((tmp_path / "saved").iterdir()) == [located.found["pdf"]]
    causes = {"gone": "404", "page": "not give a PDF", "huge": "larger", "bare": "no URL"}
    assert located.missing.keys() == {*causes, "local"}
    assert all(cause in located.missing[name] for name, cause in causes.items())


def test_a_download_that_never_ends_is_given_up(server, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "DOWNLOAD_SECONDS", 0.3)
    located = download_labeled_files(labels_at(server, "endless"), tmp_path, tmp_path)
    assert located.missing.keys() == {"endless"}


def test_files_at_the_fcc_are_fetched_under_its_rules(fcc, tmp_path):  # noqa: F811
    ids = [fcc.upload(PDF + b"%%EOF", "2020-10-01T12:00").download_id for _ in range(4)]
    labels = [Label(each, {}, url=f"{fcc.url}/api/manager/download/a/{each}.pdf") for each in ids]
    fcc.fail("/download/", 503, None, 403)
    with pytest.raises(BlockedError):
        download_labeled_files(labels, tmp_path, tmp_path)
    assert len(fcc.requests) == 3
    assert list(download_labeled_files(labels, tmp_path, tmp_path).found) == ids
    assert fcc.downloads == dict.fromkeys(ids, 1)
    assert all(each.user_agent.startswith("deepform-dagster/") for each in fcc.requests)
