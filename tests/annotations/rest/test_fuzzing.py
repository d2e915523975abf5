"""schemathesis against a site on loopback that has no worker, so nothing that it asks for is fetched, read or run."""

import json
import re
import subprocess
import sys

import pytest
from django.test import Client

from annotations.jobs.models import Job
from tests.annotations.rest.world import World
from tests.annotations.test_access import rules

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Fields that a worker would take for an address, a model to download or a path.
NEVER_SENT = ("url", "encoder", "translator", "options")
PINNED = {
    "system": ["default", "lead", "tfidf-rf"],
    "method": ["tfidf", "svm-tfidf"],
    "categories": ["labels"],
}
# These would name a download, remove what the others need, or simulate for seconds on each request.
LEFT_OUT = "downloads_(start|fetch_service)|demo_remove|ratings_plan"


def steered(schema, ids):
    """Paths name real rows, and fields often do, or nearly every request would end at a 404."""
    addresses = [(rule.method.lower(), rule.address.partition("?")[0]) for rule in rules()]
    for path, methods in schema["paths"].items():
        pattern = re.sub(r"{(\w+)}", r"(?P<\1>{\\w+}|\\w+[.]\\w+)", path)
        for method, operation in methods.items():
            known = next(found for own, one in addresses if own == method and (found := re.fullmatch(pattern, one)))
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "path" and (method, parameter["name"]) != ("delete", "id"):
                    real = known[parameter["name"]].format_map(ids)
                    parameter["schema"]["enum"] = [int(real) if real.isdigit() else real]
    real = {"dataset": "terms", "articles": "news", "model": "default", "budget": "2 sentences"}
    real |= {name: ids[name] for name in ("version", "service", "snapshot", "experiment")}
    bodies = json.dumps([one.get("requestBody") for methods in schema["paths"].values() for one in methods.values()])
    for name in set(re.findall(r"schemas/(\w+)", bodies)):
        fields = schema["components"]["schemas"][name]["properties"]
        for field in fields.keys() & NEVER_SENT:
            del fields[field]
        for field in (one for one in fields.keys() & PINNED.keys() if fields[one]["type"] == "string"):
            fields[field] = {"enum": PINNED[field]}
        for field in fields.keys() & real.keys():
            fields[field] = {"anyOf": [{"enum": [real[field]]}, fields[field]]}
        if "systems" in fields:
            fields["systems"]["items"] = {"enum": PINNED["system"]}
    return schema


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_answer_that_breaks_the_schema(live_server, tmp_path):
    world = World(tmp_path)
    done = Job.objects.latest("id").pk
    (tmp_path / "schema.json").write_text(json.dumps(steered(Client().get("/api/schema/").json(), world.ids)))
    (tmp_path / "schemathesis.toml").write_text('[phases.coverage]\nunexpected-methods = ["OPTIONS"]\n')
    options = {
        "--url": live_server.url,
        "--header": f"Authorization: Token {world.admin.secret}",
        "--checks": CHECKS,
        "--phases": "coverage,fuzzing",
        "--exclude-operation-id-regex": LEFT_OUT,
        "--seed": 7,
        "--max-examples": 5,
        "--max-redirects": 0,
        "--request-timeout": 120,
        "--generation-database": "none",
        "--suppress-health-check": "all",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", "schema.json", "--no-color", "--no-shrink"]
    command += [f"{name}={value}" for name, value in options.items()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(run.stdout, run.stderr)
    assert run.returncode == 0 and world.admin.get("me/")["admin"]
    asked = Job.objects.filter(pk__gt=done)
    assert len(set(asked.values_list("kind"))) >= 8 and not asked.exclude(started=None).exists()
