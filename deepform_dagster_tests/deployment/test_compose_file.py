import subprocess

import pytest

from deepform_dagster_tests.deployment.image import PROJECT
from deepform_dagster_tests.deployment.stack import compose_config

pytestmark = pytest.mark.deployment


def test_services_are_private_watched_and_unprivileged(passwords):
    for name, service in compose_config(passwords)["services"].items():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert "healthcheck" in service or service["restart"] == "no", name
        assert "build" in service or service["user"] not in ("root", "0"), name
    assert "\nUSER deepform\n" in (PROJECT / "Dockerfile").read_text()


def test_no_password_has_a_default(passwords):
    for missing in passwords:
        with pytest.raises(subprocess.CalledProcessError):
            compose_config({name: value for name, value in passwords.items() if name != missing})
