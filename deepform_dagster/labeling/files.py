"""Finds the PDF or token file of each label: in a folder, or at the manifest's URL."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from deepform_dagster.errors import DeepformError, UnreadableFileError
from deepform_dagster.labeling.label import Label

MAX_DOWNLOAD_BYTES = 200 * 1024**2
DOWNLOAD_SECONDS = 120.0
_PARALLEL_DOWNLOADS = 4
_SUFFIXES = (".pdf", ".parquet")  # in order of preference


@dataclass
class Located:
    """Every label is in exactly one of the two, by its file id."""

    found: dict[str, Path] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)  # with the cause


def is_token_file(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def find_files(labels: Sequence[Label], folder: Path) -> Located:
    """`<file_id>.pdf` at any depth, else the original Deepform project's `<file_id>.parquet`."""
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


def download_files(labels: Sequence[Label], folder: Path) -> Located:
    """Saves each label's `url` in the folder. What is already there is not fetched again."""
    folder.mkdir(parents=True, exist_ok=True)
    located = Located()
    with (
        httpx.Client(follow_redirects=True, timeout=DOWNLOAD_SECONDS) as client,
        ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool,
    ):
        urls = dict.fromkeys(label.url for label in labels)
        downloads = {url: pool.submit(_download, client, url, folder) for url in urls}
        try:
            for label in labels:
                try:
                    located.found[label.file_id] = downloads[label.url].result()
                except UnreadableFileError as error:
                    located.missing[label.file_id] = str(error)
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the queue
    return located


def _download(client: httpx.Client, url: str | None, folder: Path) -> Path:
    if not url:
        raise UnreadableFileError("the manifest gives no URL")
    path = folder / f"{hashlib.sha256(url.encode()).hexdigest()}.pdf"
    if not path.exists():
        try:
            data = _fetch(client, url)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise UnreadableFileError(f"the download failed: {error}") from error
        partial = path.with_suffix(".partial")
        partial.write_bytes(data)
        partial.replace(path)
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
