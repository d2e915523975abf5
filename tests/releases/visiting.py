"""What a fixture's admin sees of a running site."""

import hashlib
import json
import re
import subprocess

import requests

from benchmarks.running_site import COMMAND, PASSWORD, environment

VARIABLES = {"PRIVSUM_SECRET_KEY": "only for the fixtures of releases", "PRIVSUM_API_RATE": "0"}
# These tell of the code, the clock or the visit, and not of what is stored.
FLEETING = re.compile(r"/api/v1/($|me|systems|presets|downloads|audit|people|models/$|.*invitations|studies/power)")
EXPORTS = [
    *(f"/api/v1/snapshots/1/export/?format={format}" for format in ("jsonl", "csv", "label-studio", "doccano")),
    *(f"/api/v1/{what}/export/?part=manifest" for what in ("snapshots/2", "experiments/1", "studies/1")),
    "/api/v1/snapshots/3/export/?table=annotators",
]


class Admin:
    def __init__(self, site):
        self.site, self.session = site, requests.Session()
        self.session.trust_env = False
        variables = environment(site.home, DATABASE_URL=site.database_url, **VARIABLES)
        token = subprocess.check_output([*COMMAND, "token", "ada"], env=variables, text=True).strip()
        self.session.headers["Authorization"] = f"Token {token}"
        csrf = self.send("GET", "/accounts/sign-in/").cookies["csrftoken"]
        form = {"username": "ada", "password": PASSWORD, "csrfmiddlewaretoken": csrf}
        assert self.send("POST", "/accounts/sign-in/", data=form).status_code == 302

    def send(self, method, address, **options):
        return self.session.request(method, self.site.url + address, allow_redirects=False, **options)

    def see(self, address):
        """A route's JSON, or the hash of its file. Of a page, only that it opens."""
        response = self.send("GET", address)
        if not response.ok or not address.startswith("/api/v1/"):
            return {"status": response.status_code}
        if "attachment" in response.headers.get("Content-Disposition", ""):
            return {"sha256": hashlib.sha256(response.content).hexdigest()}
        return {"json": json.loads(response.text.replace(self.site.url, ""))}

    def record(self, addresses):
        """The routes come first, since a page may start a job."""
        addresses = sorted([*addresses, *EXPORTS], key=lambda address: not address.startswith("/api/v1/"))
        seen = {address: self.see(address) for address in addresses if not FLEETING.match(address)}
        return {address: answer for address, answer in seen.items() if answer.get("status", 200) == 200}
