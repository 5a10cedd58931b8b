from django.db import migrations

# Words now keep their digits and lose their accents. A day whose number of tweets is wrong is
# counted again, and a trend without tweets is not shown until the next look finds it some.
FORGET_TERMS = [
    "UPDATE trends_countedday SET tweets = -1",
    "UPDATE trends_trend SET tweet_ids = '{}' WHERE kind = 'word'",
]

# An event's best tweets are each by another author, and are all that it kept.
GIVE_VOICES = """
UPDATE trends_happening
SET voices = to_jsonb(ARRAY(SELECT jsonb_build_array(id) FROM unnest(tweet_ids) id))
"""


class Migration(migrations.Migration):
    dependencies = [("trends", "0002_spellings_and_voices")]

    operations = [migrations.RunSQL([*FORGET_TERMS, GIVE_VOICES], migrations.RunSQL.noop)]
