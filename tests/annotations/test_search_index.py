"""SQLite's index changes no result, and follows every write."""

import re
import sys
from random import Random

import pytest
from django.core.management import call_command
from django.db import connection, migrations, models
from django.db.migrations.executor import MigrationExecutor

from annotations.corpus import search, trigram_index
from annotations.corpus.actions import add_version, copy_version
from annotations.corpus.models import Policy, PolicyVersion
from annotations.corpus.queries import listed_policies
from annotations.operations.backups.restoring import opened_backup, restore
from annotations.operations.backups.writing import write_backup
from annotations.operations.deleting.texts import POLICY
from summarizers.documents.readers import read_document
from tests.annotations.test_search import store
from tests.histories import KEEPS, SELLS, commit
from tests.support import CALM

pytestmark = [pytest.mark.django_db, pytest.mark.skipif(connection.vendor != "sqlite", reason="It is SQLite's index")]


def indexed(run):
    assert trigram_index.is_ready()
    with connection.cursor() as cursor:
        cursor.execute(trigram_index.MATCHING, [trigram_index.query_for(run)])
        return [pk for (pk,) in cursor.fetchall()]


def test_results_equal_those_of_reading_every_text():
    chance = Random(0)
    letters = "abAB iIİısSſkKKßẞσςΣвВᲀꙊᲈǅǆᏸᏰაᲐ𐐀𐐨éÉ\u0301データ🔒\ufffd\uffff'’\"-–%_\\*^():+,\n"
    texts = ["".join(chance.choices(letters, k=60)) + " NEAR(a OR b) AND NOT text:x*" * (at < 2) for at in range(25)]
    for at, text in enumerate(texts):
        PolicyVersion.objects.filter(pk=store(CALM, f"Shop {at} {text[:5].strip()}").pk).update(text=text)
    phrases = ["NEAR(a OR b)", "and not", "text:x*", '"""', "ab\0cd", "shop 1", texts[0] * 20]
    for _ in range(400):
        start = chance.randrange(58)
        part = chance.choice(texts)[start : start + chance.randint(1, 6)]
        phrases.append(chance.choice([str, str.lower, str.upper, str.swapcase])(part))
    policies, matched = listed_policies(), 0
    for phrase in phrases:
        expected = list(policies.filter(search.has(phrase, "service__name", "title", "current__text")))
        assert list(search.with_phrase(policies, phrase)) == expected, ascii(phrase)
        matched += bool(expected)
    assert matched > 300 and trigram_index.is_ready()


def test_every_letter_that_has_another_case_is_known():
    everything, cased = "".join(map(chr, range(sys.maxunicode + 1))), trigram_index._cased()
    assert "".join(re.findall(f"[{cased}]", everything, re.IGNORECASE)) == cased


def test_a_text_that_lacks_a_trigram_is_never_read():
    ducks, _ = store(CALM, "Acme"), store("Wir behalten die Übersicht.", "Bolt")
    assert [policy.current for policy in search._candidates(listed_policies(), "LETTUCE")] == [ducks]
    assert not search._candidates(listed_policies(), "übermittlung").exists()


def test_it_follows_replacing_restoring_withdrawing_and_deleting():
    first = store(CALM, "Acme")
    second = add_version(first.policy_id, read_document(SELLS.encode(), "a.md"), "").version
    assert (indexed("ducks"), indexed("receipts")) == ([], [second.pk])
    third = copy_version(first, first.policy_id, None).version
    assert (indexed("ducks"), indexed("receipts")) == ([third.pk], [])
    Policy.objects.update(current=None)
    assert indexed("ducks") == []
    Policy.objects.update(current=second)
    assert indexed("receipts") == [second.pk]
    POLICY.delete(Policy.objects.get())
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, {trigram_index.NAME}, row)")
        assert cursor.execute("SELECT term FROM terms").fetchall() == []


def test_of_a_history_it_has_only_the_current_version(import_folder, tmp_path):
    for year, text in enumerate([KEEPS, CALM + KEEPS, SELLS], start=2020):
        folder = commit(tmp_path / "versions", f"{year}-01-01", {"Acme/Terms.md": text})
    assert import_folder(folder).error == ""
    assert (indexed("ducks"), indexed("receipts")) == ([], [Policy.objects.get().current_id])


def test_it_outlives_a_migration_that_makes_its_tables_anew(transactional_db):
    stored, migration = store(CALM, "Acme"), migrations.Migration("later", "corpus")
    migration.operations = [
        migrations.AlterField("policy", "title", models.CharField(max_length=300)),
        migrations.AlterField("policyversion", "sha256", models.CharField(max_length=99, db_index=True)),
    ]
    state = MigrationExecutor(connection).loader.project_state()
    trigram_index.before_migrating([(migration, False)])
    with connection.schema_editor() as editor:
        migration.apply(state.clone(), editor)
    with connection.schema_editor() as editor:
        migration.unapply(state, editor)
    assert list(search.matching_ids(listed_policies(), "ducks")) == [stored.policy_id]
    call_command("migrate", verbosity=0)
    assert indexed("ducks") == [stored.pk]


@pytest.mark.slow
def test_a_restore_builds_it_anew(transactional_db, tmp_path):
    kept = store(CALM, "Acme")
    write_backup(tmp_path / "site.zip")
    store(SELLS, "Bolt")
    with opened_backup(tmp_path / "site.zip") as (backup, manifest):
        restore(backup, manifest)
    assert (indexed("ducks"), indexed("receipts")) == ([kept.pk], [])
