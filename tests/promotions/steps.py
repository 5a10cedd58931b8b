import html
import re
from datetime import timedelta

from promotions import actions, ledger
from promotions.models import Policy, today


def turn_on(**values):
    Policy.objects.update_or_create(defaults={"is_on": True} | values)


def day(offset):
    return str(today() + timedelta(days=offset))


def terms(**changes):
    usual = {"starts_on": day(0), "ends_on": day(6), "budget": 100, "daily_cap": 50, "bid": 5}
    return usual | changes


def propose(person, tweet=None, **changes):
    turn_on()
    ledger.grant(account=person.account, credits=200)
    body = terms(status_id=tweet or person.tweet("Fresh bread"), **changes)
    return person.post("promotions/campaigns", body)["id"]


def run(person, tweet=None, **changes):
    id = propose(person, tweet, **changes)
    actions.approve(id=int(id))
    return id


def campaign(person, id):
    return person.get(f"promotions/campaigns/{id}")


def offered(person):
    """What `/api/v1/promotions` says of the promotion that it gives, if it gives one."""
    found = person.get("promotions")
    assert len(found) <= 1
    return found[0]["promotion"] if found else None


def click(person, promotion, **options):
    body = {"ticket": promotion["ticket"]}
    return person.post(f"promotions/{promotion['id']}/click", body, **options)


def promoted_in(page):
    return re.findall(r'formaction="/promotions/(\d+)/hide"', page)


def counting_links(page):
    return [html.unescape(href) for href in re.findall(r'href="(/promotions/\d+/open[^"]*)', page)]
