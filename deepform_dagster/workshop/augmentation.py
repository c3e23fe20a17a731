"""More to learn from than the labeled filings: random layouts, OCR's mistakes and forms."""

import random
from dataclasses import replace
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process, utils

from deepform_dagster.reading.page import Page
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing, system_filing
from deepform_dagster.schema.kinds import Section
from deepform_dagster.values import Value
from deepform_dagster.workshop.labels.label import Example, Label
from deepform_dagster.workshop.targets import main_candidates

MISREAD_EVERY = 4
SAME_SPONSOR = 60  # percent alike
_LOOK_ALIKES = dict(zip("Oo0lI1S5B8eacntr#:./,", "00O1ll5S83ooeufn4;,7.", strict=True))


@lru_cache(maxsize=2)
def generated_examples(seeds: range, is_noisy: bool = True) -> list[Example]:
    """Gives an example for each generated document. Half have random layouts, half a system's."""
    examples = []
    for seed in seeds:
        filing = (system_filing if seed % 2 else random_filing)(seed)
        pages = read_pdf(filing.pdf)
        if is_noisy and seed // 2 % MISREAD_EVERY == 1:
            pages = [misread(page, random.Random(seed)) for page in pages]
        for (first, last, kind), values in zip(filing.label.sections, filing.values, strict=True):
            sections = (Section(1, last - first + 1, kind),)
            label = Label(f"generated-{seed}-{first}", values, sections, family="generated")
            examples.append(Example(label, pages[first - 1 : last], sha256=""))
    return examples


def attached_forms(example: Example) -> list[Example]:
    """Labels each disclosure form that was filed with an order by that order's sponsor.

    Where nothing on it resembles that name it was filled in by hand, and its sponsor is blank.
    """
    label, forms = example.label, []
    sponsor = label.values.get("advertiser")
    for index, section in enumerate(label.sections):
        if section.kind == "disclosure" and index != label.main and sponsor:
            form = replace(example, label=replace(label, main=index))
            names = [each.mention.value for each in main_candidates(form).by_type.get("name", [])]
            match = process.extractOne(
                str(sponsor),
                list(map(str, names)),
                scorer=fuzz.token_sort_ratio,
                processor=utils.default_process,
                score_cutoff=SAME_SPONSOR,
            )
            values: dict[str, Value | None] = {"advertiser": match[0] if match else None}
            forms.append(replace(form, label=replace(form.label, values=values)))
    return forms


def misread(page: Page, rng: random.Random) -> Page:
    """Spoils a page as a poor scan does: words are lost, misspelt, parted or a little astray."""
    rate = rng.uniform(0.01, 0.12)
    kept = [index for index in range(len(page.words)) if rng.random() > rate / 3]
    words = [page.words[index] for index in kept]
    generator = np.random.default_rng(rng.getrandbits(32))
    jitter = generator.normal(0, 0.04, (len(kept), 4))
    jitter[:, 2] -= 0.7 * (generator.random(len(kept)) < rate * rng.choice([0, 1, 5]))  # a gap
    return replace(
        page,
        words=[_misspelt(word, rng) if rng.random() < rate else word for word in words],
        boxes=(page.boxes[kept] + jitter * page.line_height).astype(np.float32),
        confidences=page.confidences[kept],
        is_ocr=True,
    )


def _misspelt(word: str, rng: random.Random) -> str:
    index = rng.randrange(len(word))
    return word[:index] + _LOOK_ALIKES.get(word[index], "") + word[index + 1 :] or word
