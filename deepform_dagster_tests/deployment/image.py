"""The files that the Dockerfile puts into the image, without Docker."""

import shutil
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def copy_image_files(app):
    """Follows the COPY lines into `app`. As in Docker, a link within a folder stays a link."""
    app.mkdir()
    allowed = (PROJECT / ".dockerignore").read_text().split()
    for line in (PROJECT / "Dockerfile").read_text().splitlines():
        if line.startswith("COPY "):
            _, *names, target = line.split()
            for name in names:
                assert f"!{name}" in allowed, f".dockerignore keeps {name} out of the image"
                if (PROJECT / name).is_dir():
                    ignore = shutil.ignore_patterns("__pycache__")
                    shutil.copytree(PROJECT / name, app / target, symlinks=True, ignore=ignore)
                else:
                    shutil.copy(PROJECT / name, app / target)
    return app
