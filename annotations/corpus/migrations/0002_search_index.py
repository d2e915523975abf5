"""PostgreSQL's index for annotations/corpus/search.py."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# A text's terms are its words' trigrams, and the three characters on either side of each space and each short word.
# Trigrams alone do not narrow a search for common words, since a long text has them all. A phrase is not `whole`: it
# may start and end in mid-word, so it has only the terms that do not depend on what surrounds it. Trigrams beyond
# ASCII are shown as hashes, in which a word's edge cannot be told from its middle, so a phrase has none of those.
CREATE = [
    "CREATE EXTENSION IF NOT EXISTS pg_trgm",
    """CREATE OR REPLACE FUNCTION privsum_search_terms(body text, whole boolean) RETURNS integer[]
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 10000
    RETURN ARRAY(
        SELECT hashtext(trigram)
        FROM unnest(show_trgm(upper(CASE WHEN whole THEN body ELSE regexp_replace(body, '[^ -~]', ' ', 'g') END))) trigram
        WHERE whole OR trigram ~ '^[a-z0-9]{3}$'
        UNION
        SELECT hashtext(right(one, 3) || joint || left(other, 3))
        FROM string_to_array(upper(body), ' ') words,
            unnest(words, words[2:], words[3:]) WITH ORDINALITY run(one, two, three, place),
            LATERAL (VALUES (' ', two, place + 1), (' ' || two || ' ', three, place + 2)) joined(joint, other, reach)
        WHERE other IS NOT NULL AND length(joint) <= 6
        AND (whole OR (place > 1 OR length(one) >= 3) AND (reach < cardinality(words) OR length(other) >= 3))
    )""",
    "CREATE INDEX searched_text ON corpus_policyversion USING gin (privsum_search_terms(text, true))",
    # Or every ANALYZE would work the terms out again.
    "ALTER INDEX searched_text ALTER COLUMN 1 SET STATISTICS 0",
]


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in CREATE if editor.connection.vendor == "postgresql" else ():
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION privsum_search_terms CASCADE")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
