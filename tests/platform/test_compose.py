"""The compose file, as Docker Compose itself reads it. No engine is needed."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support import ROOT

SECRETS = {"POSTGRES_PASSWORD": "one", "PRIVSUM_SECRET_KEY": "two", "PRIVSUM_URL": "https://privsum.test"}


def configured(variables):
    program = [found] if (found := shutil.which("docker-compose")) else ["docker", "compose"]
    if not shutil.which(program[0]) or subprocess.run([*program, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    command = [*program, "--env-file", os.devnull, "--profile", "gpu", "config", "--format", "json"]
    variables = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=ROOT / "docker", env=variables, capture_output=True, text=True)


def test_every_service_has_its_image_and_none_runs_as_root():
    run = configured(SECRETS)
    assert run.returncode == 0, run.stderr
    services = json.loads(run.stdout)["services"]
    stages = dict(
        re.findall(r"^FROM \S+ AS (\S+)\n(.*?)(?=^FROM|\Z)", (ROOT / "docker/Dockerfile").read_text(), re.M | re.S)
    )
    users = {
        name: one.get("user") or re.search(r"^USER (\w+)", stages[one["build"]["target"]], re.M)[1]
        for name, one in services.items()
    }
    ours = ("web", "quick-worker", "worker", "cuda-worker")
    assert users == dict.fromkeys(ours, "privsum") | {"database": "postgres", "broker": "redis"}
    assert all(services[name]["environment"] == services["web"]["environment"] for name in ours)
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", ())} == {"127.0.0.1"}


@pytest.mark.parametrize("name", SECRETS)
def test_it_refuses_to_start_without_a_secret(name):
    run = configured({other: value for other, value in SECRETS.items() if other != name})
    assert run.returncode and name in run.stderr
