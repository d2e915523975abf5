"""A lab's site as separate processes: PostgreSQL, Redis, and the commands of the web and worker images."""

import json
import re
import secrets
import subprocess
import threading
import time
from contextlib import suppress

import psycopg
import pytest
import requests

from benchmarks.running_postgres import free_port
from benchmarks.running_site import COMMAND, environment
from tests.support import ROOT, privsum

HOST = "privsum.test"
# What the proxy in front of the site would add.
PROXIED = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.2"}


def wait_for(condition, seconds=300):
    for _ in range(5 * seconds):
        with suppress(requests.ConnectionError):
            if found := condition():
                return found
        time.sleep(0.2)
    pytest.fail("it never happened")


def command_of(image):
    stage = (ROOT / "docker/Dockerfile").read_text().partition(f" AS {image}\n")[2]
    program, *arguments = json.loads(re.search(r"^CMD (.*)", stage, re.M)[1])
    assert program == "privsum"
    return [*COMMAND, *arguments]


class Lab:
    def __init__(self, home, postgres):
        self.home, self.postgres, self.processes, self.lines = home, postgres, [], []
        self.port, self.redis_port, self.workers = free_port(), free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        self.variables = {
            "DATABASE_URL": postgres.url,
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{self.redis_port}",
            "PRIVSUM_SECRET_KEY": secrets.token_urlsafe(50),
            "PRIVSUM_URL": f"https://{HOST}",
            "PRIVSUM_PROXY": "*",
            "PRIVSUM_LOGS": "json",
            "PRIVSUM_CACHE": str(home / "cache"),
        }

    def start(self):
        self.start_redis()
        self.start_web()
        self.privsum("manage", "createsuperuser", "--noinput", "--username", "admin", "--email", "admin@privsum.test")
        self.token = self.privsum("token", "admin").stdout.strip()

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def start_redis(self):
        self.redis = self._spawn(["redis-server", "--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", ""])

    def start_web(self):
        self.web = self._spawn([*command_of("web"), "--host", "127.0.0.1", "--port", str(self.port)])
        wait_for(lambda: self.send("GET", "/healthz").ok)

    def have_workers(self, count):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        self.workers += [self._spawn(command_of("worker")) for _ in range(count - len(self.workers))]
        for worker in self.workers[count:]:
            worker.terminate()
            worker.wait()
        self.workers = self.workers[:count]
        names = [f"%.{worker.pid}@%" for worker in self.workers]
        wait_for(lambda: len(self.sql("SELECT 1 FROM jobs_worker WHERE name LIKE ANY(%s)", names)) == count)

    def privsum(self, *arguments):
        return privsum(self.home, *arguments, **self.variables)

    def send(self, method, path, headers=PROXIED, **options):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, headers=headers, allow_redirects=False, **options)

    def api(self, method, path, **options):
        response = self.send(method, f"/api/v1/{path}", PROXIED | {"Authorization": f"Token {self.token}"}, **options)
        assert response.ok, response.text
        return response.json()

    def ended(self, job):
        return wait_for(lambda: (now := self.api("GET", f"jobs/{job['id']}/"))["finished"] and now)

    def sql(self, statement, *values):
        with psycopg.connect(self.postgres.url) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def skip_the_leases_minute(self):
        self.sql("UPDATE jobs_job SET lease_expires = now() WHERE status = 'running'")

    def _spawn(self, command):
        variables, output = (
            environment(self.home, **self.variables),
            {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT},
        )
        process = subprocess.Popen(command, env=variables, cwd=self.home, text=True, **output)

        def listen():
            with process.stdout:
                for line in process.stdout:
                    self.lines.append((process.pid, line))

        threading.Thread(target=listen, daemon=True).start()
        self.processes.append(process)
        return process
