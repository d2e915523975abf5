import pytest
from django.urls import get_resolver, reverse

from annotations.accounts.actions import first_admin_token
from annotations.accounts.models import User

OPEN = {"accounts:sign-in", "accounts:first-admin", "portal:health", "workbench:join"}
MEMBERS = ("accounts:", "corpus:", "jobs:", "inference:read", "portal:home")
# What is not for admins in a project is for its members, and to anyone else it is not found.
ADMINS_OF_PROJECTS = ("new", "settings", "add-policies", "delete", "release", "invite", "withdraw", "change-member")
ADMIN = {"username": "first", "password1": "a long test phrase", "password2": "a long test phrase"}


def routes():
    for resolver in get_resolver().url_patterns:
        for route in resolver.url_patterns if resolver.app_name not in ("admin", "participate") else []:
            name = f"{resolver.app_name}:{route.name}"
            yield name, reverse(name, kwargs=dict.fromkeys(route.pattern.converters, 1))


def test_a_stranger_is_sent_to_sign_in_everywhere_else(client, db):
    assert {
        name for name, url in routes() if not client.post(url).get("Location", "").startswith("/accounts/sign-in/")
    } == OPEN


def test_a_member_is_refused_every_admin_page(client, member):
    client.force_login(member)
    guarded = {
        name: client.post(url).status_code
        for name, url in routes()
        if name not in OPEN and not name.startswith(MEMBERS)
        if not name.startswith("workbench:") or name.removeprefix("workbench:") in ADMINS_OF_PROJECTS
    }
    assert len(guarded) > 10 and set(guarded.values()) == {403}


def test_the_setup_link_makes_one_admin_and_then_dies(client, db):
    link = reverse("accounts:first-admin", args=[first_admin_token()])
    assert client.post(link.replace("admin.", "admin.x"), ADMIN).status_code == 400
    assert "too common" in client.post(link, ADMIN | {"password1": "password", "password2": "password"}).text
    assert client.post(link, ADMIN).url == "/"
    assert "has been used" in client.post(link, ADMIN | {"username": "second"}).text
    assert list(User.objects.values_list("username", "is_staff")) == [("first", True)]


@pytest.mark.parametrize(
    "url",
    ["/", "/policies/", "/datasets/", "/experiments/", "/experiments/new/", "/jobs/", "/projects/", "/projects/new/"],
)
def test_an_empty_page_says_what_to_do_next(admin_client, url):
    assert 'class="empty"' in admin_client.get(url).text
