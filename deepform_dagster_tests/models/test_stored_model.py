"""A model that a user trained with the first format must read a page as it did then.

A change to the lexicon or the features would otherwise feed it the wrong columns, silently. The
archive was written by the release that had that format, and is never written again.
"""

import json
import shutil
from pathlib import Path

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.models.model import is_intact, load_model
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster_tests.models.pages import page_of

ARCHIVE = Path(__file__).with_name("model-format-1.zip")
CONTRACT = """
WQXZ                                 CONTRACT                        Page 1 of 1

Advertiser      Friends of the Harbor            Contract #     482913
Agency          Kestrel Media Group              Estimate #     7140
Flight Dates    10/05/20 - 10/18/20              Print Date     09/25/20

Line   Start Date   End Date   Program        Days      Length   Spots   Rate      Amount
1      10/05/20     10/18/20   Evening News   MTWTF--   :30      10      $300.00   $3,000.00

                                       Gross Total          $3,000.00
                                       Net Total            $2,550.00
"""


def reading_by(model):
    [row] = extract_filing([page_of(CONTRACT)], model).documents
    return {name: [str(row[name]), row[f"{name}_confidence"]] for name in ("kind", *FIVE_FIELDS)}


def test_the_first_format_reads_as_it_did(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    then, now = (
        json.loads((tmp_path / "reading.json").read_text()),
        reading_by(load_model(tmp_path)),
    )
    assert then["gross_amount"][0] == "3000.00"
    for name, (value, confidence) in then.items():
        # Its chances are shared among the candidates, and other ones are offered now.
        assert now[name] == [value, pytest.approx(confidence, abs=0.05)]


def test_fields_that_the_first_format_lacks_come_from_the_shipped_model(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    [row] = extract_filing([page_of(CONTRACT)], load_model(tmp_path)).documents
    assert row["estimate_num"] == "7140"


def test_a_saved_copy_of_the_first_format_is_whole(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path / "old")
    load_model(tmp_path / "old").save(tmp_path / "copy")
    assert is_intact(tmp_path / "copy")


def test_trees_with_other_columns_than_the_first_formats_are_refused(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    shutil.copy(tmp_path / "scorer" / "station.txt.gz", tmp_path / "scorer" / "agency.txt.gz")
    with pytest.raises(DeepformError, match=r"agency.*train again"):
        load_model(tmp_path)
