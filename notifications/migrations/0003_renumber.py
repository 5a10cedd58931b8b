"""Ids go from milliseconds × 65,536 to microseconds, with everything that points at one."""

from django.db import migrations

RENUMBER = """
LOCK notifications_notification;

-- Each takes the start of its millisecond, or one more than the id before it if that is larger.
CREATE TEMPORARY TABLE renumbering AS
SELECT id AS old_id, place + max((id >> 16) * 1000 - place) OVER (ORDER BY id) AS new_id
FROM (SELECT id, row_number() OVER (ORDER BY id) AS place FROM notifications_notification) n;
CREATE UNIQUE INDEX ON renumbering (old_id) INCLUDE (new_id);
ANALYZE renumbering;

-- A mark may lie between two ids, or above them all. It keeps the same notifications below it,
-- and its time, but cannot lie in the future, where it would hide what is yet to come.
CREATE FUNCTION pg_temp.renumbered(mark bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT greatest(
        (SELECT new_id FROM renumbering WHERE old_id <= mark ORDER BY old_id DESC LIMIT 1),
        least((mark >> 16) * 1000 - 1, (extract(epoch FROM statement_timestamp()) * 1e6)::bigint),
        0)
$$;

-- This writes the table once and sorts each index anew. An UPDATE would probe them row by row.
ALTER TABLE notifications_notification ALTER id TYPE bigint USING pg_temp.renumbered(id);
ANALYZE notifications_notification;
SELECT setval('notification_id_sequence', max(new_id)) FROM renumbering;

UPDATE accounts_marker SET last_read_id = pg_temp.renumbered(last_read_id)
WHERE timeline = 'notifications';
UPDATE notifications_inbox
SET cleared_id = pg_temp.renumbered(cleared_id), emailed_id = pg_temp.renumbered(emailed_id)
WHERE cleared_id > 0 OR emailed_id > 0;

-- A push whose notification is gone would be given its neighbour, who may be someone else's.
DELETE FROM core_event WHERE handler = 'notifications.push'
   AND NOT EXISTS (SELECT FROM renumbering WHERE old_id = subject_id);
UPDATE core_event SET subject_id = pg_temp.renumbered(subject_id)
WHERE handler = 'notifications.push';

DROP FUNCTION pg_temp.renumbered;
DROP TABLE renumbering;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("core", "0002_initial"),
        ("notifications", "0002_small_ids"),
    ]

    operations = [migrations.RunSQL(RENUMBER)]
