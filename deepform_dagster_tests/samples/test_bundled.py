from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples import FOLDER, LABELS
from deepform_dagster.samples.bundled import write_bundled
from deepform_dagster.workshop.labels.manifests import read_manifests


def test_the_bundled_samples_are_what_the_generator_makes(tmp_path):
    """If not, run `python -m deepform_dagster.samples.bundled`."""
    write_bundled(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in FOLDER.iterdir()}
    assert (tmp_path / LABELS.name).read_text() == LABELS.read_text()
    for label in read_manifests([LABELS]):
        if not label.is_scanned:
            fresh, kept = (
                [page.words for page in read_pdf((folder / f"{label.file_id}.pdf").read_bytes())]
                for folder in (tmp_path, FOLDER)
            )
            assert fresh == kept
