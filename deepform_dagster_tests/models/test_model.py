import json
import shutil

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import CARD, SHIPPED_FOLDER, load_model, shipped_model


def test_the_shipped_model_is_small_and_holds_no_pickle():
    files = [path for path in SHIPPED_FOLDER.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 15e6
    assert {path.name.partition(".")[2] for path in files} == {"json", "txt.gz"}


def test_a_saved_copy_keeps_its_version(tmp_path):
    shipped_model().save(tmp_path)
    assert load_model(tmp_path).version == shipped_model().version


@pytest.mark.parametrize(("stored", "remedy"), [(99, "upgrade"), (0, "train"), (None, "train")])
def test_an_unknown_format_is_refused(tmp_path, stored, remedy):
    shutil.copytree(SHIPPED_FOLDER, tmp_path, dirs_exist_ok=True)
    card = json.loads((tmp_path / CARD).read_text())
    (tmp_path / CARD).write_text(json.dumps(card | {"format_version": stored}))
    with pytest.raises(DeepformError, match=f"format {stored}.*{remedy}"):
        load_model(tmp_path)


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(DeepformError, match="holds no model"):
        load_model(tmp_path)
