import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client

from annotations.corpus import trigram_index
from annotations.studies import actions, building
from annotations.studies.joining import PROLIFIC_QUERY
from annotations.studies.models import Answer, Kind, Participant, Question, Status
from annotations.studies.payments import payments_of
from tests.annotations.studies.support import ON_PROLIFIC, Visitor, make_study, rows_of

PID = "5f0c1e2d3b4a596877665544"


def inattentive(wording, page):
    return 4 if "you are reading" in wording else None


def at_first_rating(study, query=""):
    return Visitor(study, query).join().answer().answer()


def standings(study):
    return list(study.participants.values_list("slot__number", "standing"))


def test_looking_or_declining_takes_no_slot_and_sets_no_cookie(study):
    visitor = Visitor(study).send({"decline": ""})
    assert "nothing about you was stored" in visitor.text
    assert not study.participants.exists() and not visitor.client.cookies


def test_no_page_names_a_system_and_all_summaries_have_the_same_markup(study):
    visitor, shapes = Visitor(study).join(), set()
    while "step" in visitor.hidden:
        assert "hidden-" not in visitor.response.text
        shapes |= {
            re.sub(r"Point \d\.\d|\b[ABC]\b", "", one)
            for one in re.findall(r'(?s)"shown">.*?</ul>', visitor.response.text)
        }
        visitor.answer()
    assert len(shapes) == 1 and "Thank you" in visitor.text
    assert Answer.objects.count() == 2 * 3 * 3 + 2


def test_a_double_click_on_consent_makes_one_participant(study):
    form = Visitor(study).hidden | {"consent": ""}
    assert Client().post(study.entrance, form).url == Client().post(study.entrance, form).url
    assert study.participants.count() == 1


def test_a_screen_that_is_sent_twice_counts_once(study):
    visitor = at_first_rating(study)
    stale = visitor.hidden | dict.fromkeys(visitor.fields, 4)
    place = visitor.answer().text
    assert visitor.send(stale).text == place
    assert list(Answer.objects.filter(step=stale["step"]).values_list("choice", flat=True)) == [1, 1, 1]


def test_the_link_or_another_device_leads_back_to_the_same_place_with_its_answers(study):
    visitor = at_first_rating(study)
    field = next(iter(visitor.fields))
    assert Client().post(f"{visitor.url}answer/", {"field": field, "value": 3}).status_code == 204
    for response in (Client().get(visitor.url), visitor.client.get(study.entrance, follow=True)):
        assert f'name="{field}" value="3" checked' in response.text and response["Cache-Control"] == "no-store"


def test_an_answer_keeps_the_time_at_which_it_was_given(study, clock):
    visitor = at_first_rating(study)
    kept, changed, _ = visitor.fields
    for field, value in ((kept, 1), (changed, 3)):
        visitor.client.post(f"{visitor.url}answer/", {"field": field, "value": value})
    clock.advance(timedelta(seconds=30))
    visitor.answer()
    first, second = (Answer.objects.get(field=field) for field in (kept, changed))
    assert (second.choice, (second.at - first.at).seconds) == (1, 30)


def test_only_a_sound_answer_to_the_present_screen_is_saved(study):
    visitor = at_first_rating(study)
    left = next(iter(visitor.fields))
    field, url = next(iter(visitor.answer().fields)), f"{visitor.url}answer/"
    tries = [(field, "5"), (field, "-1"), (field, ""), ("s0-q0", "1"), (left, "4")]
    assert [Client().post(url, {"field": one, "value": value}).status_code for one, value in tries] == [400] * 4 + [409]
    assert [Client().get(url).status_code, Client().post("/take/me/nobody/answer/").status_code] == [405, 404]
    assert set(Answer.objects.values_list("choice", flat=True)) == {1}


def test_a_half_answered_screen_keeps_its_answers_and_says_what_is_missing(study):
    visitor = at_first_rating(study)
    first, second, _ = visitor.fields
    assert "2 answers need another look" in visitor.send({first: 2}).text
    assert visitor.page.xpath("//*[@role='alert']/a/@href") == [f"#{second}"]
    assert visitor.reload().page.xpath("//input[@checked]/@name") == [first]


def test_a_dropout_gives_their_slot_to_the_next_participant(study, clock):
    first, second = Visitor(study).join(), Visitor(study).join()
    clock.advance(study.time_limit * 2)
    Visitor(study).join()
    assert "your place has gone to someone else" in first.answer().text
    assert "Read the policy" in second.answer().text
    assert standings(study) == [(1, "dropped"), (2, "active"), (1, "active")]


def test_a_full_study_admits_someone_only_when_a_slot_comes_free(db):
    study = make_study(size=1)
    first, waiting = Visitor(study), Visitor(study)
    first.join().finish()
    assert "All places in this study are taken" in waiting.join().text
    first.withdraw()
    assert "Instructions" in Visitor(study).join().text


def test_a_comprehension_check_has_two_tries(db):
    study = make_study(**ON_PROLIFIC)
    slow, lost = (Visitor(study, f"?PROLIFIC_PID={name}").join() for name in "ab")
    wrong = slow.hidden | dict.fromkeys(slow.fields, 0)
    assert "one more try" in slow.send(wrong).send(wrong).text
    assert "Read the policy" in slow.answer().text
    assert "code is OUT2" in lost.finish(lambda *_: 0).text
    assert standings(study) == [(1, "active"), (2, "screened")]


@pytest.mark.parametrize(
    ("rules", "choose", "reason"),
    [
        ({}, inattentive, "Failed 1 attention check"),
        ({"failed_checks": 0}, inattentive, ""),
        ({"fewest_seconds": 60}, lambda *_: None, "Spent under 60 seconds on the median summary"),
        ({"excludes_unvaried": True}, lambda *_: None, "Gave one answer throughout"),
        ({"excludes_unvaried": True}, lambda wording, _: 2 if "length" in wording else None, ""),
    ],
)
def test_the_exclusion_rules_free_the_slot_and_the_participant_is_not_told(db, rules, choose, reason):
    study = make_study(**rules)
    assert "Thank you Your answers have been saved" in Visitor(study).join().finish(choose).text
    Visitor(study).join()
    assert study.participants.first().reason == reason
    assert standings(study) == ([(1, "excluded"), (1, "active")] if reason else [(1, "complete"), (2, "active")])


def test_a_pause_stops_joining_and_closing_stops_answering_but_not_withdrawing(study):
    visitor, late = Visitor(study).join(), Visitor(study)
    actions.move(study, Status.PAUSED)
    assert "is paused" in late.join().text and "Read the policy" in visitor.answer().text
    actions.move(study, Status.CLOSED)
    assert "closed before you finished" in visitor.answer().text
    assert "have been deleted" in visitor.withdraw().text and not Answer.objects.exists()


def test_a_draft_admits_nobody(db):
    assert "not opened yet" in Visitor(make_study(opened=False)).join().text
    assert not Participant.objects.exists()


@pytest.mark.parametrize("query", ["", f"?{PROLIFIC_QUERY}", "?PROLIFIC_PID=PROLIFIC_PID", "?PROLIFIC_PID=%00"])
def test_a_prolific_link_without_its_id_is_refused_with_a_hint(db, query):
    study = make_study(**ON_PROLIFIC)
    assert "Open the study from Prolific" in Visitor(study, query).join().text
    assert not study.participants.exists()


def test_prolific_ids_reach_the_audited_payment_list_and_no_export(db, admin_client):
    check = Question(
        kind=Kind.ATTENTION, name="b", wording="If you are reading, say 1", options=list("01234"), correct=1
    )
    study = make_study(extra=[check], **ON_PROLIFIC)
    good, bad, gone, early = (
        Visitor(study, f"?PROLIFIC_PID={PID}{name}&STUDY_ID=st77&SESSION_ID=se88").join() for name in "abcd"
    )
    assert good.finish().page.xpath("//a[@rel]/@href") == ["https://app.prolific.com/submissions/complete?cc=DONE1"]
    assert "code is LOOK3" in bad.finish(inattentive).text
    assert Visitor(study, f"?PROLIFIC_PID={PID.upper()}A").url == good.url
    gone.finish().withdraw()
    early.answer().withdraw()

    paid = rows_of(admin_client.get(f"/studies/{study.pk}/payments/?csv"))
    assert [(row["id"][-1], row["advice"], row["reason"], row["session_id"]) for row in paid] == [
        ("a", "Approve", "Finished", "se88"),
        ("c", "Approve", "Finished, then withdrew", "se88"),
        ("d", "Return", "Withdrew before finishing", "se88"),
        ("b", "Review", "Failed 2 attention checks", "se88"),
    ]
    assert study.events.values_list("by", "text").first() == ("admin", "Downloaded the payment list")
    for page in ("", "design/", "files/answers.csv", "files/datasheet.md"):
        text = admin_client.get(f"/studies/{study.pk}/{page}").text
        assert "Service 1" in text or "P001" in text
        assert not re.search(f"{PID}|st77|se88", text)
    assert {row["rater"] for row in rows_of(admin_client.get(f"/studies/{study.pk}/files/answers.csv"))} == {
        "P001",
        "P002",
    }


def test_an_admin_can_release_the_slot_of_someone_who_left(study, admin_client):
    Visitor(study).join()
    admin_client.post(f"/studies/{study.pk}/payments/", {"release": payments_of(study)[0].participant.identity})
    Visitor(study).join()
    assert standings(study) == [(1, "dropped"), (1, "active")]


def test_a_personal_link_admits_one_person_and_a_clone_can_bar_them(db, admin_client):
    pilot = make_study(channel="personal")

    def links(study):
        admin_client.post(f"/studies/{study.pk}/links/", {"names": "one\n\nTwo"})
        return [
            "?" + row["link"].partition("?")[2] for row in rows_of(admin_client.get(f"/studies/{study.pk}/links/?csv"))
        ]

    one, _ = links(pilot)
    assert Visitor(pilot, one).join().url == Visitor(pilot, one).url
    assert all("needs the personal link" in Visitor(pilot, query).join().text for query in ("", one[:-1]))
    second = building.clone(pilot, bar_earlier=True)
    third = building.clone(second, bar_earlier=True)
    actions.open_study(third)
    barred, fresh = (Visitor(third, link).join().text for link in links(third))
    assert "took part in an earlier round" in barred and "Instructions" in fresh


def test_joining_is_limited_for_each_address_and_no_address_is_stored(db, clock):
    study = make_study(joins_per_minute=2)
    first, _, third = (Visitor(study, REMOTE_ADDR="203.0.113.9").join() for _ in range(3))
    assert third.response.status_code == 429 and "wait a minute" in third.text
    assert (
        first.join().response.status_code
        == Visitor(study, REMOTE_ADDR="203.0.113.10").join().response.status_code
        == 200
    )
    clock.advance(timedelta(seconds=61))
    assert "Instructions" in third.join().text
    with connection.cursor() as cursor:
        # The search index has no rows of its own, and the tables that hold it are among the rest.
        for table in set(connection.introspection.table_names()) - {trigram_index.NAME}:
            cursor.execute(f'SELECT * FROM "{table}"')
            assert "203.0.113" not in str(cursor.fetchall())
