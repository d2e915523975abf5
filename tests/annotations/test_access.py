"""Every route, as everyone. The rules are in access_rules.txt."""

import json
import re
from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver, resolve

from annotations.accounts.models import Scope
from tests.annotations.rest.support import Script
from tests.annotations.rest.world import EXTERNAL_ID, World, signed_in

SIGNED_IN = {"annotator", "outsider", "reviewer", "admin"}
EVERYONE = {"stranger", "participant", "read-only token", *SIGNED_IN}
ADMITTED = {
    "anyone": EVERYONE,
    "link": EVERYONE,
    "users": SIGNED_IN,
    "tokens": {"read-only token", *SIGNED_IN},
    "owner": {"annotator", "admin"},
    "members": {"annotator", "reviewer", "admin"},
    "reviewers": {"reviewer", "admin"},
    "admins": {"admin"},
    "nobody": set(),
}
SHOWS_EXTERNAL_IDS = "/studies/{study}/payments/"
WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) (?!"accounts_token" SET "used")')


class Rule(NamedTuple):
    who: str
    method: str
    address: str

    @property
    def route(self):
        return self.method, resolve(self.address.format_map(defaultdict(lambda: 1)).partition("?")[0]).route


def rules():
    lines = Path(__file__).with_name("access_rules.txt").read_text().splitlines()
    cells = (line.split() for line in lines if line and not line.startswith("#"))
    return [Rule(who, "".join(method), address) for who, *method, address in cells]


def routes(resolver=None, prefix=""):
    for one in (resolver or get_resolver()).url_patterns:
        route = prefix + str(one.pattern).removeprefix("^")
        if hasattr(one, "url_patterns"):
            yield from routes(one, route)
        else:
            methods = getattr(one.callback, "actions", [""])
            yield from ((method.upper(), route) for method in methods if method != "head")


def unstated():
    """Django's own admin site has one rule for all of it."""
    own = {(method, route) for method, route in routes() if not route.startswith("admin/")}
    return sorted(own - {rule.route for rule in rules()})


def test_every_route_has_a_stated_rule():
    assert unstated() == [], "Give each a line in tests/annotations/access_rules.txt."


class Attempt(NamedTuple):
    status: int
    is_refused: bool
    writes: bool
    leaks: bool


class Caller:
    """Pages are asked for with the cookies of `client`, and the API with the token of `script`."""

    def __init__(self, client, script=None):
        self.client, self.script = client, script
        self.member = script and script.user.memberships.values_list("pk", flat=True).first()

    def attempt(self, method, address, *, by_token):
        """Whatever it changes is undone, and so is signing out."""
        client = self.script.client if by_token and self.script else self.client
        cookies, body = deepcopy(client.cookies), {} if by_token else {"member": self.member}
        statements = []

        def noting(execute, sql, *more):
            statements.append(sql)
            return execute(sql, *more)

        with transaction.atomic(), connection.execute_wrapper(noting):
            response = client.generic(method, address, json.dumps(body), "application/json")
            content = response.getvalue()
            transaction.set_rollback(True)
        client.cookies = cookies
        is_sent_to_sign_in = re.match(r"/(accounts/sign-in|admin/login)/\?next", response.get("Location", ""))
        return Attempt(
            response.status_code,
            response.status_code in (401, 403, 404) or bool(is_sent_to_sign_in),
            any(map(WRITE.match, statements)),
            EXTERNAL_ID.encode() in content,
        )


def faults(rule, name, caller, ids):
    """A page is tried with GET and POST, and may answer one of them with 405."""
    methods, address = [rule.method] if rule.method else ["GET", "POST"], rule.address.format_map(ids)
    tried = [caller.attempt(method, address, by_token=bool(rule.method)) for method in methods]
    answered = [one for one in tried if one.status != 405]
    is_reader = name == "read-only token" and rule.method
    if name in ADMITTED[rule.who] or (is_reader and rule.method == "GET"):
        yield from ["is refused"] * all(one.is_refused for one in answered)
    else:
        yield from ["gets in"] * (not answered or not all(one.is_refused for one in answered))
    if is_reader or name not in ADMITTED[rule.who]:
        yield from ["changes something"] * any(one.writes for one in tried)
    yield from ["meets a server error"] * any(one.status >= 500 for one in tried)
    if any(one.leaks for one in tried) != (name == "admin" and rule.address == SHOWS_EXTERNAL_IDS):
        yield "sees a participant's outside id, or misses it on the payment list"
    if rule.who == "link":
        guessed = rule.address.format_map(defaultdict(lambda: "guessed"))
        if any(caller.attempt(method, guessed, by_token=False).status not in (400, 404, 405) for method in methods):
            yield "gets in without the secret"


@pytest.mark.slow
def test_every_route_admits_exactly_those_whom_its_rule_names(transactional_db, tmp_path):
    assert unstated() == []
    world = World(tmp_path)
    reader = Script("ada", scope=Scope.READ)
    scripts = {name: getattr(world, name) for name in SIGNED_IN}
    callers = {
        "stranger": Caller(Client()),
        "participant": Caller(Client()),
        "read-only token": Caller(Client(headers={"Authorization": f"Token {reader.secret}"}), reader),
        **{name: Caller(signed_in(script.user), script) for name, script in scripts.items()},
    }
    # A participant's only keys are the secret in their address, and a cookie.
    callers["participant"].client.cookies = world.participant.client.cookies
    callers["participant"].client.defaults["HTTP_AUTHORIZATION"] = f"Token {world.ids['participant_token']}"
    found = [
        f"{rule.method} {rule.address} ({rule.who}): the {name} {fault}"
        for rule in rules()
        for name, caller in callers.items()
        for fault in faults(rule, name, caller, world.ids)
    ]
    for _, route in routes():
        if route.startswith("admin/") and route not in ("admin/login/", "admin/logout/"):
            rule = Rule("admins", "", "/" + re.sub(r"\(.*\)|<.*?>", "1", route).rstrip("$"))
            others = (one for one in callers.items() if one[0] != "admin")
            found += [
                f"{route}: the {name} {fault}" for name, caller in others for fault in faults(rule, name, caller, {})
            ]
    assert found == []
    # The walk can fail: a rule that is too strict or too lax is caught.
    claim = "/api/v1/projects/{project}/items/claim/"
    assert list(faults(Rule("admins", "POST", claim), "annotator", callers["annotator"], world.ids)) == [
        "gets in",
        "changes something",
    ]
    assert list(faults(Rule("users", "POST", claim), "outsider", callers["outsider"], world.ids)) == ["is refused"]
