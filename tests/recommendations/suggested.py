"""Helpers for tests of who to follow."""

import re
from io import StringIO
from random import Random

from django.core.management import call_command

from accounts.models import Account
from tests.people import Person


def reasons(person, **query):
    """By username, in order, as an app gets them."""
    response = person.app.get("/api/v2/suggestions", query)
    assert response.status_code == 200, response.content
    return {one["account"]["acct"]: one["reason"] for one in response.json()}


def reasons_in(html):
    rows = re.findall(r'data-suggestion.*?href="/@(\w+)".*?class="reason">(.*?)</p>', html, re.S)
    return {name: re.sub("</?bdi>", "", reason) for name, reason in rows}


def panel(person, path="/suggestions"):
    response = person.browser.get(path, headers={"X-Requested-With": "fetch"})
    assert response.status_code == 200
    return reasons_in(response.text)


def run(*command):
    out = StringIO()
    call_command(*command, stdout=out, stderr=StringIO())
    return out.getvalue()


def write_follows(folder, pairs):
    path = folder / "follows.csv"
    path.write_text("follower,followee\n" + "".join(f"{a},{b}\n" for a, b in pairs if a != b))
    return path


def import_follows(folder, pairs):
    run("import_follows", write_follows(folder, pairs))


def imported(name):
    return Person(Account.objects.named(name).get())


def villages(count, size, follows):
    """Most follows stay in a village, where a few are known to all, and half are returned."""
    random = Random(1)
    pairs = []
    for village in range(count):
        for one in range(size):
            for other in random.choices(range(size), [1 / (n + 1) for n in range(size)], k=follows):
                there = village if random.random() < 0.9 else random.randrange(count)
                pairs.append((f"v{village}_{one}", f"v{there}_{other}"))
                if other > 2 and random.random() < 0.5:
                    pairs.append(pairs[-1][::-1])
    return [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]
