"""Fitting the weights of `extraction.confidence` to held-out predictions."""

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from deepform_dagster.extraction.document import Document, main_of
from deepform_dagster.schema.fields import FIELDS_OF_KIND
from deepform_dagster.workshop.labels.label import Label
from deepform_dagster.workshop.targets import key_of

FEWEST_OF_EACH = 20  # right and wrong values; with fewer the weights would be noise


def fit_calibration(held_out: list[tuple[Label, list[Document]]]) -> dict[str, float]:
    signals, outcomes = [], []
    for label, documents in held_out:
        main = main_of(documents)
        for field in sorted(label.values.keys() & FIELDS_OF_KIND[main.found.section.kind]):
            signals.append(main.signals[field])
            outcomes.append(
                key_of(field, main.findings[field].value) == key_of(field, label.values[field])
            )
    if min(outcomes.count(True), outcomes.count(False)) < FEWEST_OF_EACH:
        return {}
    columns = DictVectorizer(sparse=False)
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(columns.fit_transform(signals), outcomes)
    weights = regression.coef_[0].round(4).tolist()
    return dict(zip(columns.feature_names_, weights, strict=True))
