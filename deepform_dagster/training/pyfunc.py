"""What MLflow calls for `mlflow.pyfunc.load_model("models:/deepform@champion")`."""

from pathlib import Path
from typing import NamedTuple, cast

import pandas as pd

from deepform_dagster.extraction.files import extract_files
from deepform_dagster.sources.folder import Paths, find_files


class Extractor(NamedTuple):
    folder: str

    def predict(self, model_input: Paths) -> pd.DataFrame:
        """The `documents` table for PDFs or folders of them."""
        with find_files(model_input) as files:
            documents, _ = extract_files(files, Path(self.folder))
        return cast(pd.DataFrame, documents.to_pandas())


def _load_pyfunc(data_path: str) -> Extractor:
    return Extractor(data_path)
