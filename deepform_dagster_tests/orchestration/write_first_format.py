"""Wrote `home-format-1.tar.xz`. It runs only with commit 491b442 installed, the first release.

    python write_first_format.py ARCHIVE

Dagster's history, the cache and the files of that release's shipped model are left out.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from decimal import Decimal
from pathlib import Path

from deepform_dagster import samples
from deepform_dagster.pipeline import corrections, settings
from deepform_dagster.pipeline.corrections.changes import Changes, Fix
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.pipeline.current import current
from deepform_dagster_tests.lake.s3_server import S3Server
from deepform_dagster_tests.pipeline.helpers import filing

NAMES = ["bridges-kxqw-order", "bridges-kxqw-invoice", "fenmere-wzjq-bundle"]


def deepform(*arguments):
    subprocess.run(["deepform", *arguments], check=True)


def review(lake):
    documents = {row["file_id"]: row for row in current(lake).documents.to_pylist()}
    hashes = {name: documents[name]["sha256"] for name in ("order-1", "order-2")}
    files = load_files(lake, corrections.table(lake).read(), hashes.values())
    corrected, accepted = (files[sha256] for sha256 in hashes.values())
    with Changes(lake, "reviewer") as changes:
        fixes = {"gross_amount": Fix(Decimal("1234.56"))}
        changes.set_values(corrected, "order-1", corrected.documents[0], fixes)
        changes.accept(accepted, "order-2", accepted.documents[0], {})
        changes.set_sponsors({documents["order-2"]["advertiser"]: ("", "Friends of Roe")})


def write_home():
    """From an S3 source and relative paths, so that it holds few paths of the machine."""
    pdfs = {name: (samples.FOLDER / f"{name}.pdf").read_bytes() for name in NAMES}
    pdfs |= {"order-1": filing(1).pdf, "order-2": filing(2, year=2016).pdf, "empty": b""}
    with S3Server() as s3:
        os.environ |= s3.environment
        s3.objects |= {f"filings/{name}.pdf": pdf for name, pdf in pdfs.items()}
        deepform("run", "s3://filings")
        Path("labels.jsonl").write_bytes(samples.LABELS.read_bytes())
        Path("pdfs").mkdir()
        for name in NAMES:
            Path("pdfs", f"{name}.pdf").write_bytes(pdfs[name])
        small = ["--set", "generated_filings=20", "--set", "rounds=8"]
        deepform("train", "labels.jsonl", "--pdfs", "pdfs", *small)
        deepform("promote", "2")
        review(settings.open_lake())
        deepform("run", "s3://filings")


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["DEEPFORM_HOME"] = "home"
        write_home()
        shipped = settings.open_registry().find("shipped").run_id

        def kept(member):
            is_left_out = shipped in member.name or member.name.endswith("requirements.txt")
            return None if is_left_out else member

        with tarfile.open(target, "w:xz") as archive:
            for name in ("lake", "release", "mlflow"):
                archive.add(Path("home", name), name, filter=kept)
