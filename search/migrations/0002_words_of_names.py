from django.db import migrations

# Thai, Lao, Burmese, Khmer, kana, Chinese characters and Hangul.
UNSPACED = (
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"
    r"\uac00-\ud7af\U00020000-\U000323af"
)
# Hebrew and Arabic vowel points, and what cannot be seen.
IGNORED = r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200c\u2060\ufe0f"

# Near to `search.words.words_of`, which has the last word on what this finds.
WORDS = rf"""
CREATE FUNCTION search_words(text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 1000
RETURN array_remove(regexp_split_to_array(
    regexp_replace(
        regexp_replace(
            replace(replace(replace(replace(
                normalize(search_fold($1), NFC), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'ς', 'σ'),
            '[{IGNORED}]', '', 'g'),
        '[{UNSPACED}]', ' \& ', 'g'),
    '[[:space:][:punct:]]+'), '')
"""

# The query for names in which each of a text's words starts a word.
STARTS = """
CREATE FUNCTION search_starts(text) RETURNS tsquery LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT string_agg(quote_literal(word) || ':*', ' & ')::tsquery
        FROM unnest(search_words($1)) word)
"""


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial")]

    operations = [
        migrations.RunSQL([WORDS], "DROP FUNCTION search_words"),
        migrations.RunSQL([STARTS], "DROP FUNCTION search_starts"),
        migrations.RunSQL(
            """CREATE INDEX search_names ON accounts_account
               USING gin (array_to_tsvector(search_words(username || ' ' || name)))
               WITH (gin_pending_list_limit = 256)""",
            "DROP INDEX search_names",
        ),
    ]
