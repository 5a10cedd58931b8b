"""Feeds that are here stay shared, and show their address only to whoever added them.

Who gave an address was not recorded. But a feed's account was made together with its adder's
follow, so a first follow as old as the account is theirs.
"""

from django.db import migrations

ADDERS = """
INSERT INTO accounts_insider (account_id, target_id)
SELECT first.follower_id, account.id FROM syndication_feed feed
JOIN accounts_account account ON account.id = feed.account_id
CROSS JOIN LATERAL (
    SELECT follower_id, created_at FROM accounts_follow WHERE followee_id = account.id
    ORDER BY id LIMIT 1
) first
WHERE first.created_at < account.created_at + interval '5 seconds'
ON CONFLICT DO NOTHING
"""

# The admin's log named a feed by its address.
LOG = """
UPDATE django_admin_log SET object_repr = 'Feed ' || object_id WHERE content_type_id IN (
    SELECT id FROM django_content_type WHERE app_label = 'syndication' AND model = 'feed')
"""


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_private_accounts_and_counted_follows"),
        ("admin", "0001_initial"),
        ("syndication", "0001_initial"),
    ]
    operations = [migrations.RunSQL([ADDERS, LOG], migrations.RunSQL.noop)]
