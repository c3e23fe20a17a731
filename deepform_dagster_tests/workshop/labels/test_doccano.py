import json

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.workshop.labels.doccano import AnnotatedText, Span, read_doccano

TEXT = "Order 4829 for Heron Action Fund"
SPANS = [Span(6, 10, "number"), Span(15, 32, "sponsor")]
OBJECTS = [{"start_offset": start, "end_offset": end, "label": tag} for start, end, tag in SPANS]


def read(tmp_path, record):
    (tmp_path / "export.jsonl").write_text(json.dumps(record))
    return read_doccano(tmp_path / "export.jsonl")


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "labels": SPANS},
        {"data": TEXT, "label": SPANS[::-1]},
        {"text": TEXT, "entities": OBJECTS, "relations": []},
        {"text": TEXT, "annotations": [span | {"user": n} for n in (1, 2) for span in OBJECTS]},
        {"text": TEXT, "label": [[5, 11, "number"], [15, 32, "sponsor"], [10, 11, "number"]]},
        {
            "text": TEXT,
            "label": [
                [21, 28, "I-sponsor"],
                [0, 5, "O"],
                [6, 10, "B-number"],
                [15, 20, "B-sponsor"],
                [28, 32, "I-sponsor"],
            ],
        },
    ],
)
def test_every_shape_gives_the_same_spans(tmp_path, record):
    assert read(tmp_path, record) == [AnnotatedText(TEXT, SPANS, {})]


def test_neighbours_that_each_begin_an_entity_stay_apart(tmp_path):
    [text] = read(
        tmp_path, {"text": "a b c d", "label": [[0, 1, "B-x"], [2, 3, "B-x"], [6, 7, "I-x"]]}
    )
    assert text.spans == [(0, 1, "x"), (2, 3, "x"), (6, 7, "x")]


def test_other_keys_are_kept(tmp_path):
    [text] = read(tmp_path, {"id": 3, "text": "", "label": [], "page": 2, "meta": {"file_id": "a"}})
    assert text.meta == {"id": 3, "page": 2, "file_id": "a"}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"label": []}, "no `text` or `data`"),
        ({"text": TEXT}, "no list of spans"),
        ({"text": TEXT, "label": ["positive"]}, "not a start, end and label"),
        ({"text": "short", "label": SPANS}, "within its text"),
        ([], "is empty"),
    ],
)
def test_a_bad_export_names_its_cause(tmp_path, record, message):
    with pytest.raises(DeepformError, match=message):
        read(tmp_path, record)


@pytest.mark.parametrize(
    ("name", "count", "last"),
    [
        ("text_annotations__transformer", 5, ("United Arab Emirates", "12")),
        ("text_labels__transformer", 5, ("United Arab Emirates", "LOC")),
        ("text_entities__doccano_fixture", 4, ("Sergey Brin", "PERSON")),
    ],
)
def test_real_exports(shared, name, count, last):
    first = read_doccano(shared / "doccano" / f"{name}.jsonl")[0]
    found = [(first.text[start:end], label) for start, end, label in first.spans]
    assert (len(found), found[-1]) == (count, last)
