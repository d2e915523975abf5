import pytest
from django.urls import reverse

from annotations.accounts.actions import first_admin_token
from annotations.accounts.models import User

ADMIN = {"username": "first", "password1": "a long test phrase", "password2": "a long test phrase"}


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
