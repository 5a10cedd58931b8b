from core import db
from core.ids import IDS_IN_A_SECOND, next_id


def stop_the_clock():
    """Until the test's transaction ends, ids only count up. Returns a way to let seconds pass."""
    db.execute(f"CREATE SEQUENCE test_clock START WITH {next_id()}")
    db.execute("""CREATE OR REPLACE FUNCTION next_id() RETURNS bigint LANGUAGE sql VOLATILE
                  AS $$ SELECT nextval('test_clock') $$""")
    db.execute("""CREATE OR REPLACE FUNCTION clock_id() RETURNS bigint LANGUAGE sql VOLATILE
                  AS $$ SELECT last_value FROM test_clock $$""")
    return let_pass


def let_pass(seconds):
    db.execute(
        "SELECT setval('test_clock', next_id() + %(ids)s)", {"ids": int(seconds * IDS_IN_A_SECOND)}
    )
