from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.ledger.linking import blocking
from deepform_dagster.ledger.linking.clustering import cluster
from deepform_dagster.ledger.linking.people import Person, ascii_capitals, parse_person
from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.ledger.linking.sponsor_names import Campaign, parse_sponsor


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("O'Hara, Dr. John Q. Jr.", Person("OHARA", "JOHN", "Q", "JR")),
        ("John Q O\u2019Hara, Jr", Person("OHARA", "JOHN", "Q", "JR")),
        ("De La Cruz, J. Wren", Person("DELACRUZ", "WREN", "J")),
        ("Mc Coy, Ana, PhD", Person("MCCOY", "ANA")),
        ("Quill", Person("QUILL")),
    ],
)
def test_peoples_names(text, person):
    assert parse_person(ascii_capitals(text)) == person


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        ("POL/Ada Quill/President/US/Rep", {"office": {"president"}, "party": {"R"}}),
        ("Ada Quill for State Rep", {"office": {"state_house"}}),
        (
            "Ada Quill PA Senate SD-49",
            {"office": {"state_senate"}, "state": {"PA"}, "district": {"49"}},
        ),
        ("Quill, Ada (D) Travis Co Attorney", {"office": {"prosecutor"}, "party": {"D"}}),
        ("Re-Elect Judge Ada Quill 11th Circuit Court", {"office": {"judge"}, "district": {"11"}}),
        ("AdaQuill4Congress West Virginia", {"office": {"house"}, "state": {"WV"}}),
    ],
)
def test_candidates_names(text, traits):
    name = parse_sponsor(text)
    assert (name.person, name.traits) == (Person("QUILL", "ADA"), traits)


@pytest.mark.parametrize(
    "text",
    [
        "POL/ISS/House Renewal Pac",
        "Republican Senate Forum",
        "Committee to Thank the President",
        "Nurses for Lower Prices",
    ],
)
def test_groups_that_name_an_office_are_no_candidates(text):
    assert parse_sponsor(text).campaign == Campaign.GROUP


@given(st.text() | st.text("AD for/,-(4)POL Senate"))
def test_any_text_parses_to_ascii_words(text):
    assert all(word.isascii() and word.isalnum() for word in parse_sponsor(text).words)


@given(st.lists(st.text("AB ", min_size=1, max_size=9), min_size=2, max_size=6))
def test_jaccard_is_that_of_sets_of_shingles(texts):
    pairs = np.array(list(combinations(range(len(texts)), 2)))
    sets = [{f" {text} "[at : at + 3] for at in range(len(text))} for text in texts]
    expected = [len(sets[a] & sets[b]) / len(sets[a] | sets[b]) for a, b in pairs]
    assert blocking.jaccard(texts, pairs).tolist() == pytest.approx(expected)


def test_minhash_pairs_a_typo_that_shares_no_key():
    texts = ["SAFERHIGHWAYSCOALITION", "QUILL", "SAFERHIGHWAYSCOALITLON"]
    assert blocking.pairs_by_minhash(texts, 0).tolist() == [[0, 2]]


def test_a_key_that_everyone_shares_gives_few_pairs():
    keys = [["SMITH"]] * 5000
    assert 5000 < len(blocking.pairs_by_key(keys, keys, reach=10)) <= 50_000


@pytest.mark.parametrize(("is_complete", "expected"), [(True, [0, 0, 0]), (False, [0, 1, 2])])
def test_only_a_complete_record_joins_two_clusters(is_complete, expected):
    pairs, chances = np.array([[0, 2], [1, 2]]), np.array([0.99, 0.99])
    assert cluster(pairs, chances, [{}] * 3, [True, True, is_complete], [], 0.8) == expected


def test_b_cubed():
    score = b_cubed(b_cubed_terms("aaab", "xxyy"))
    assert (score["precision"], score["recall"]) == pytest.approx((3 / 4, 2 / 3))
