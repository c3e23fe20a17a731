"""Finds the PDF or token file of each label: in a folder, or at the manifest's URL."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.sources.fcc.source import FccSource
from deepform_dagster.sources.source import SourceError
from deepform_dagster.tables import replacing
from deepform_dagster.workshop.labels.label import Label

MAX_DOWNLOAD_BYTES = 200 * 1024**2
DOWNLOAD_SECONDS = 120.0
_PARALLEL_DOWNLOADS = 4
_SUFFIXES = (".pdf", ".parquet")  # in order of preference


@dataclass
class Located:
    """The files that were found for labels, and why the others were not, both by file id."""

    found: dict[str, Path] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # with the cause


def is_token_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def find_labeled_files(labels: Sequence[Label], folder: Path) -> Located:
    """Finds each label's `<file_id>.pdf` at any depth, else its `<file_id>.parquet` token file."""
    if not folder.is_dir():
        raise DeepformError(f"no such folder: {folder}")
    by_name = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in _SUFFIXES and path.is_file():
            parts = path.absolute().with_suffix(path.suffix.lower()).parts
            for depth in range(1, len(parts)):  # clashing stems get ids such as `KAAA/order`
                by_name["/".join(parts[-depth:])].append(path)
    located = Located()
    for label in labels:
        names = [label.file_id + suffix for suffix in (*_SUFFIXES, "")]
        paths = next((by_name[name] for name in names if name in by_name), [])
        if not paths:
            located.missing[label.file_id] = "no PDF or token file of that name in the folder"
        elif any(path.read_bytes() != paths[0].read_bytes() for path in paths[1:]):
            located.missing[label.file_id] = "several different files have that name"
        else:
            located.found[label.file_id] = paths[0]
    return located


def download_labeled_files(labels: Sequence[Label], folder: Path, home: Path) -> Located:
    """Saves each label's `url` in the folder. What is already there is not fetched again.

    Files at the FCC keep to the request rate that all processes with this `home` share.
    """
    fcc = FccSource.from_environment(home).api
    located = Located()
    with (
        httpx.Client(follow_redirects=True, timeout=DOWNLOAD_SECONDS) as client,
        ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool,
    ):
        urls = {label.url for label in labels if label.url}
        elsewhere = {
            url: pool.submit(_saved, url, folder, partial(_fetch, client, url))
            for url in urls
            if not fcc.download_id_in(url)
        }

        def file_at(url: str | None) -> Path:
            if not url:
                raise UnreadableFileError("the manifest gives no URL")
            if download_id := fcc.download_id_in(url):
                return _saved(url, folder, partial(fcc.download, download_id))
            return elsewhere[url].result()

        try:
            for label in labels:
                try:
                    located.found[label.file_id] = file_at(label.url)
                except (UnreadableFileError, SourceError) as error:
                    located.missing[label.file_id] = str(error)
                except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                    located.missing[label.file_id] = f"the download failed: {error}"
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the queue
    return located


def _saved(url: str, folder: Path, fetch: Callable[[], bytes | bytearray]) -> Path:
    path = folder / f"{hashlib.sha256(url.encode()).hexdigest()}.pdf"
    if not path.exists():
        data = fetch()
        with replacing(path) as file:
            file.write(data)
    return path


def _fetch(client: httpx.Client, url: str) -> bytearray:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    data = bytearray()
    with client.stream("GET", url) as response:
        if not response.is_success:
            raise UnreadableFileError(f"the server answered {response.status_code}")
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > MAX_DOWNLOAD_BYTES:
                raise UnreadableFileError(f"larger than {MAX_DOWNLOAD_BYTES // 1024**2} MB")
            if time.monotonic() > deadline:
                raise UnreadableFileError(f"the download took over {DOWNLOAD_SECONDS:.0f} seconds")
    if b"%PDF-" not in data[:1024]:
        raise UnreadableFileError("the URL does not give a PDF")
    return data
