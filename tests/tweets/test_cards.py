from core import db
from tweets.queries import get_card

PLANS = """SELECT sum(custom_plans), sum(generic_plans) FROM pg_prepared_statements
           WHERE statement ~ 'AS (names_version|is_feed|muted_conversations)'"""


def test_the_three_statements_for_one_card_are_not_planned_again_each_time(ana):
    id = int(ana.tweet())
    made = []
    for _ in range(2):
        for _ in range(15):
            get_card(viewer=ana.account, id=id)
        made.append(db.rows(PLANS)[0])
    (custom, generic), after = made
    assert after == (custom, generic + 3 * 15)
