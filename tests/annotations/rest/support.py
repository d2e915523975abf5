"""Calling the API as a script does, with the workers' part done in this process."""

from django.apps import apps
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotations.accounts import tokens
from annotations.accounts.models import Scope, Token, User
from tests.support import work_off, zip_of

ROOT = "/api/v1/"


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def zipped(folder):
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return upload(f"{folder.name}.zip", zip_of(files))


def everything_stored():
    """But for when a token was last used."""
    rows = {model: list(model.objects.order_by("pk").values()) for model in apps.get_models() if model is not Token}
    return rows, default_storage.listdir("uploads") if default_storage.exists("uploads") else ([], [])


class Script:
    def __init__(self, name, *, admin=False, scope=Scope.WRITE):
        self.user = User.objects.get_or_create(username=name, defaults={"is_staff": admin})[0]
        self.token, self.secret = tokens.issue(self.user, "Tests", scope)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {self.secret}"})

    def send(self, method, path, data=None, **headers):
        """A body with a file in it goes as multipart, and any other as JSON."""
        values = [one for value in (data or {}).values() for one in (value if isinstance(value, list) else [value])]
        is_json = method != "get" and not any(isinstance(one, SimpleUploadedFile) for one in values)
        more = {"content_type": "application/json"} if is_json else {}
        return getattr(self.client, method)(path if "//" in path else ROOT + path, data, headers=headers, **more)

    def expect(self, status, method, path, /, **data):
        response = self.send(method, path, data)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, /, **query):
        return self.expect(200, "get", path, **query)

    def every(self, path, /, **query):
        page = self.get(path, **query)
        return page["results"] + (self.every(page["next"]) if page["next"] else [])

    def refused(self, method, path, /, **data):
        return self.expect(400, method, path, **data)["message"]

    def job(self, path, /, **data):
        job = self.expect(202, "post", path, **data)
        work_off()
        job = self.get(job["url"])
        assert job["status"] == "succeeded", job
        return job

    def made(self, path, /, **data):
        """The first thing that the job made."""
        return self.get(self.job(path, **data)["made"][0]["url"])
