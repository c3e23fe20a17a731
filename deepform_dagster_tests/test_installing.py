"""What an install needs, and what it says when that is missing."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.architectures import ARCHITECTURES, architecture

PROJECT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((PROJECT / "pyproject.toml").read_text())
REQUIRED = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
# Used as programs, as data, by another library or by name.
NOT_IMPORTED = {"chartkick", "cryptography", "dagster-webserver"}


def package_names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imported_packages():
    modules = set()
    for path in (PROJECT / "deepform_dagster").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
    installed = packages_distributions()
    modules -= {*sys.stdlib_module_names, "deepform_dagster"}
    return [package_names(installed.get(module, [module])) for module in modules]


def test_every_import_is_declared_and_every_dependency_is_used():
    imported = imported_packages()
    declared = package_names([*REQUIRED, *(each for extra in EXTRAS.values() for each in extra)])
    assert [names for names in imported if not names & declared] == []
    assert package_names(REQUIRED) - set().union(*imported) - NOT_IMPORTED == set()


def test_the_lock_pins_every_dependency_and_names_no_index():
    lock = (PROJECT / "requirements.lock").read_text()
    assert package_names(REQUIRED) <= package_names(re.findall(r"(?m)^\S+==", lock))
    assert "://" not in lock


def test_the_command_line_and_the_daemon_name_one_code_location():
    [entry] = yaml.safe_load((PROJECT / "workspace.yaml").read_text())["load_from"]
    given = PYPROJECT["tool"]["dagster"]
    assert entry["python_module"] == {
        "module_name": given["module_name"],
        "location_name": given["code_location_name"],
    }


def test_without_tensorflow_a_neural_model_names_the_command(monkeypatch):
    assert "tensorflow" not in package_names(REQUIRED)
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    for name in ("window", "bilstm-crf", "page-cnn", "segmenter"):
        with pytest.raises(DeepformError, match=r"needs TensorFlow: .* install '\.\[neural\]'$"):
            architecture(name)
    assert architecture("ranker") == ARCHITECTURES["ranker"]


@pytest.mark.parametrize(
    ("python", "macos", "message"),
    [
        ("3.10", None, "Python 3.11 to 3.14, and python is 3.10"),
        ("3.15", None, "Python 3.11 to 3.14, and python is 3.15"),
        ("3.14", "14.5", "Python 3.11 to 3.13, and python is 3.14"),
        ("3.12", "12.7", "macOS 13 or newer, and this is 12.7"),
    ],
)
def test_an_unfit_machine_is_refused_before_anything_is_installed(tmp_path, python, macos, message):
    shutil.copy(PROJECT / "Makefile", tmp_path)
    shutil.copytree(PROJECT / "scripts", tmp_path / "scripts")
    (tmp_path / "scripts" / "system-packages").write_text("#!/bin/sh\ntouch installed")
    stand_ins = {"python": python, "uname": "Darwin" if macos else "Linux", "sw_vers": macos}
    for name, output in stand_ins.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {output}")
        (tmp_path / name).chmod(0o755)
    settings = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    command = ["make", "install", "PYTHON=python"]
    result = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert result.returncode != 0
    assert message in result.stderr
    assert not {".venv", "installed"} & {path.name for path in tmp_path.iterdir()}
