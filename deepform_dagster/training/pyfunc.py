"""What MLflow calls for `mlflow.pyfunc.load_model("models:/deepform@champion")`."""

from typing import NamedTuple

import pandas as pd

from deepform_dagster.api import Paths, extract


class Extractor(NamedTuple):
    folder: str

    def predict(self, model_input: Paths) -> pd.DataFrame:
        """The `documents` table for PDFs or folders of them."""
        return extract(model_input, model=self.folder)


def _load_pyfunc(data_path: str) -> Extractor:
    return Extractor(data_path)
