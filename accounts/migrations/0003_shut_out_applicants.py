"""Ticking "can sign in" used to let an applicant in without approval.

They are shut out again. Reads take it that an applicant has left no trace, so one who took part
and was then turned down is suspended too, which hides what they left.
"""

from django.db import migrations

SHUT_OUT = """
UPDATE accounts_user SET is_active = false
WHERE is_active AND id IN (SELECT user_id FROM accounts_account WHERE NOT approved)"""

HIDE = """
UPDATE accounts_account account SET suspended_at = now()
WHERE NOT approved AND suspended_at IS NULL
  AND (user_id IS NULL OR EXISTS (
       SELECT FROM moderation_decision
       WHERE account_id = account.id AND action = 'turn_down' AND undone_at IS NULL))
  AND (EXISTS (SELECT FROM tweets_tweet WHERE author_id = account.id)
       OR EXISTS (SELECT FROM tweets_like WHERE account_id = account.id)
       OR EXISTS (SELECT FROM accounts_follow WHERE follower_id = account.id)
       OR EXISTS (SELECT FROM accounts_followrequest WHERE follower_id = account.id))"""


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_must_confirm_email"), ("moderation", "0001_initial")]

    operations = [migrations.RunSQL([SHUT_OUT, HIDE], migrations.RunSQL.noop)]
