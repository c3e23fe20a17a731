"""Donor linking beside splink, on synthetic contributions.

    python benchmarks/donors.py ../shared/fec [--rows 100000]

The shipped model was trained on other output of the same generator, which favors it. splink
learns without labels; it is given our parsed fields, and whichever threshold scores best.
"""

import argparse
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import splink
import splink.comparison_library as compare
from markdown_table import print_table

from deepform_dagster.ledger.fec import read_committees
from deepform_dagster.ledger.link_table import with_donors
from deepform_dagster.ledger.linking.donors import DONOR_MODEL, FIELDS, parse_donor
from deepform_dagster.ledger.linking.linker import load_pair_model
from deepform_dagster.ledger.linking.rebuild import candidate_names
from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.workshop.names.donors import generate_contributions

THRESHOLDS = (0.5, 0.9, 0.99, 0.999)


def link_with_splink(table: pa.Table) -> tuple[float, dict[float, Sequence[object]]]:
    """Seconds until the first clustering, and each row's cluster at each threshold."""
    start = time.perf_counter()
    cells = zip(*(table[field].to_pylist() for field in FIELDS), strict=True)
    rows = pd.DataFrame([parse_donor(*row) for row in cells]).replace("", None)
    rows = rows.rename(columns={"first": "given", "last": "surname"})
    rows = rows.assign(unique_id=rows.index, middle=rows["middle"].str[:1])
    block_on = splink.block_on
    settings = splink.SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            compare.NameComparison("given"),
            compare.NameComparison("surname"),
            compare.ExactMatch("middle"),
            compare.LevenshteinAtThresholds("zip", 1).configure(term_frequency_adjustments=True),
            compare.ExactMatch("zip_rest"),
            compare.JaroWinklerAtThresholds("city").configure(term_frequency_adjustments=True),
            compare.JaroWinklerAtThresholds("employer").configure(term_frequency_adjustments=True),
            compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("surname", "given"),
            block_on("surname", "zip"),
            block_on("given", "zip"),
            block_on("surname", "employer"),
        ],
    )
    linker = splink.Linker(splink.DuckDBAPI().register(rows), settings)
    logging.getLogger("splink").setLevel(logging.ERROR)
    exact = block_on("surname", "given", "zip")
    linker.training.estimate_probability_two_random_records_match([exact], recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=0)
    for rule in (block_on("surname", "given"), block_on("zip", "employer")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=min(THRESHOLDS))
    clusters, seconds = {}, 0.0
    for threshold in THRESHOLDS:
        found = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold)
        clusters[threshold] = found.as_pandas_dataframe().sort_values("unique_id")["cluster_id"]
        seconds = seconds or time.perf_counter() - start
    return seconds, clusters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fec", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    names = candidate_names(read_committees(options.fec).values())
    table = generate_contributions(names, options.rows, seed=1000)
    truth = table["true_id"].to_pylist()

    start = time.perf_counter()
    linked, _ = with_donors(table, None, known_ids=None, model=load_pair_model(DONOR_MODEL))
    seconds = time.perf_counter() - start
    results = {"Deepform": (seconds, b_cubed(b_cubed_terms(truth, linked["donor_id"].to_pylist())))}
    seconds, clusters = link_with_splink(table)
    scores = {at: b_cubed(b_cubed_terms(truth, list(found))) for at, found in clusters.items()}
    best = max(scores, key=lambda threshold: scores[threshold]["f1"])
    results[f"splink {splink.__version__}, at {best}"] = seconds, scores[best]

    print(f"{len(table):,} synthetic contributions from {len(set(truth)):,} donors\n")
    rows = [
        [name, *(f"{value:.3f}" for value in score.values()), f"{seconds:.1f}"]
        for name, (seconds, score) in results.items()
    ]
    print_table(["B-cubed", "Precision", "Recall", "F1", "Seconds"], rows)


if __name__ == "__main__":
    main()
