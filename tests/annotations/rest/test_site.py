from django.test import Client

from tests.support import POLICY


def test_an_account_is_added_suspended_and_audited(api):
    person = api.expect(201, "post", "people/", username="newcomer")
    assert "new_password1" in Client().get(person.pop("link"), follow=True).text
    assert api.every("people/", username="newcomer") == [person] and person["role"] == "member"
    assert "username: " in api.refused("post", "people/", username="newcomer")
    assert api.expect(200, "patch", f"people/{person['id']}/", role="suspended")["role"] == "suspended"
    assert "only admin" in api.refused("patch", f"people/{api.user.pk}/", role="member")
    assert [(one["admin"], one["action"]) for one in api.every("audit/")] == [
        ("ada", "Added newcomer as member"),
        ("ada", "Set the role of newcomer to suspended"),
    ]


def test_a_policy_is_deleted_only_by_its_name_and_while_nothing_needs_it(api):
    path = f"policies/{api.made('policies/', text=POLICY, title='Terms')['policy']}/delete/"
    project = api.made("projects/", name="Risks")
    assert "Risks" in api.get(path)["obstacles"][0] and "Risks" in api.refused("post", path, name="Terms")
    api.expect(204, "delete", f"projects/{project['id']}/")
    assert "is called 'Terms'" in api.refused("post", path, name="Other")
    api.expect(204, "post", path, name="Terms")
    assert api.every("versions/") == []
