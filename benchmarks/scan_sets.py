"""Writes sets of scans with known answers. Files keep their names, so the labels still apply.

    python benchmarks/scan_sets.py stripped FOLDER
    python benchmarks/scan_sets.py degraded FOLDER [--sample 60]

`stripped` is the corpus's real scans without their old OCR. `degraded` is its born-digital files
printed and scanned badly; report those apart from the real ones.
"""

import argparse
from pathlib import Path
from random import Random

from deepform_dagster.workshop.labels.manifests import read_manifests

CORPUS = Path("../shared/corpus")
SHOW_TEXT = {"Tj", "TJ", "'", '"'}
INVISIBLE = 3
PIXEL_SIZED_POINTS = 1500
LETTER_WIDTH_POINTS = 612


def corpus_files(corpus, *, is_scanned, sample=None):
    """Each PDF with its label: all, or a sample that is the same every time."""
    paths = {path.stem: path for path in (corpus / "pdfs").iterdir()}
    labels = read_manifests([corpus / "labels.jsonl"])
    files = [(paths[label.file_id], label) for label in labels if label.is_scanned == is_scanned]
    return dict(Random(0).sample(files, min(sample or len(files), len(files))))


def write_stripped(paths, folder):
    """Also undoes the old OCR's page size in pixels, which would slow the peers eightfold."""
    import pikepdf

    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with pikepdf.open(path) as pdf:
            for page in pdf.pages:
                steps = pikepdf.parse_content_stream(page)
                if any(str(s.operator) == "Tr" and s.operands[0] == INVISIBLE for s in steps):
                    kept = [step for step in steps if str(step.operator) not in SHOW_TEXT]
                    page.Contents = pdf.make_stream(pikepdf.unparse_content_stream(kept))
                width, height = map(float, list(page.mediabox)[2:])
                if min(width, height) > PIXEL_SIZED_POINTS:
                    scale = LETTER_WIDTH_POINTS / min(width, height)
                    page.contents_add(f"{scale} 0 0 {scale} 0 0 cm\n".encode(), prepend=True)
                    page.mediabox = page.cropbox = [0, 0, width * scale, height * scale]
            pdf.save(folder / path.name)


def write_degraded(paths, folder):
    from deepform_dagster.samples.scan import scan

    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        rng = Random(path.stem)
        degraded = scan(
            path.read_bytes(),
            rotation=rng.choice([0, 0, 0, 90, 180, 270]),
            skew=rng.triangular(-5, 5),
            dpi=rng.choice([150, 200, 200, 300]),
            noise=rng.uniform(0.1, 0.7),
            is_bilevel=rng.random() < 0.5,
        )
        (folder / path.name).write_bytes(degraded)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", choices=["stripped", "degraded"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="only this many files")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    options = parser.parse_args()
    is_real = options.kind == "stripped"
    files = corpus_files(options.corpus, is_scanned=is_real, sample=options.sample)
    (write_stripped if is_real else write_degraded)(files, options.folder)
    print(f"Wrote {len(files)} files to {options.folder}.")


if __name__ == "__main__":
    main()
