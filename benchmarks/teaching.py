"""Teaches the shipped model a generated template by three files, and scores its other files.

python benchmarks/teaching.py [--templates 20] [--seed 0]

Each template is scored as it is, and again with its captions enciphered, so that only teaching can
tell what they mean.
"""

import string
import time
from collections import Counter
from dataclasses import replace
from random import Random

import typer
from markdown_table import print_table

from deepform_dagster.models.layouts import plain_word
from deepform_dagster.models.model import shipped_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import system_filing
from deepform_dagster.samples.system_forms import systems
from deepform_dagster.workshop.evaluation import extract_example, report_on
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.teaching import teach

TAUGHT, SCORED = 3, 7
FIRST_SEED = 2 * 10**9  # above any that the shipped model was trained on
MEASURES = ("five_fields", "kind", "station", "agency", "accepted", "five_fields_accepted")
UNDERSTOOD = {"page", "thru", *"jan feb mar apr may jun jul aug sep oct nov dec".split()}  # noqa: SIM905


def template(system: str, look: int) -> list[Example]:
    filings = (system_filing(100 * look + n, system, look) for n in range(TAUGHT + SCORED))
    return [Example(each.label, read_pdf(each.pdf), each.label.file_id) for each in filings]


def with_unknown_captions(examples: list[Example]) -> list[Example]:
    """Enciphers the words that most of the files print, so that no caption means anything."""
    printed = [{plain_word(word) for page in e.pages for word in page.words} for e in examples]
    counts = Counter(word for words in printed for word in words)
    values = " ".join(str(value) for e in examples for value in e.label.values.values())
    kept = UNDERSTOOD | set(map(plain_word, values.replace("/", " ").split()))
    captions = {w for w, count in counts.items() if 2 * count >= len(examples) and len(w) > 2}
    captions = {word for word in captions - kept if word[:3] not in UNDERSTOOD or len(word) > 9}
    shifted = string.ascii_lowercase[7:] + string.ascii_lowercase[:7]
    cipher = str.maketrans(string.ascii_letters, shifted + shifted.upper())

    def enciphered(words: list[str]) -> list[str]:
        return [word.translate(cipher) if plain_word(word) in captions else word for word in words]

    return [
        Example(e.label, [replace(p, words=enciphered(p.words)) for p in e.pages], e.sha256)
        for e in examples
    ]


def main(templates: int = 20, seed: int = 0) -> None:
    names = Random(seed).sample([n for n, s in systems().items() if s.form != "other"], templates)
    plain = [template(name, FIRST_SEED + 1000 * seed + n) for n, name in enumerate(names)]
    rows = []
    for title, groups in (("Known", plain), ("Unknown", map(with_unknown_captions, plain))):
        before, after, seconds = [], [], []
        for examples in groups:
            started = time.process_time()
            taught = teach(shipped_model(), examples[:TAUGHT]).model
            seconds.append(time.process_time() - started)
            for results, model in ((before, shipped_model()), (after, taught)):
                results += [(e.label, extract_example(e, model)) for e in examples[TAUGHT:]]
        for stage, results in (("before", before), ("after", after)):
            scores = report_on(results).scores
            rows.append([f"{title}, {stage}", *(f"{scores.get(m, 0):.1f}" for m in MEASURES)])
        print(f"{title} captions: the slowest teaching took {max(seconds):.1f} CPU seconds.")
    print_table(["Captions", *MEASURES], rows)


if __name__ == "__main__":
    typer.run(main)
