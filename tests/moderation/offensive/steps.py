from moderation import deciding
from moderation.models import Case, Thresholds

# One for each outcome, at the default thresholds.
FINE = "The beans are up at last."
ASKED = "damn good coffee"
WARNED = "My wheelbarrow was left in the rain again, and now it looks like shit."
HELD = "Shut up, you fucking idiot."


def status(person, text, **fields):
    return person.post("statuses", {"status": text, **fields})


def edit(person, id, text, **fields):
    return person.call("put", f"statuses/{id}", {"status": text, **fields})


def sees(person, id):
    return person.app.get(f"/api/v1/statuses/{id}").status_code == 200


def waiting():
    """The queue, worst first: each case's tweet, and what the scorer did to it."""
    cases = Case.objects.filter(closed_at=None).order_by("-severity")
    return [(str(case.tweet_id), case.flag.mark) for case in cases]


def decide(moderator, id, action):
    case = Case.objects.get(tweet_id=id, closed_at=None)
    return deciding.decide(moderator=moderator.account, case=case, action=action)


def set_thresholds(**values):
    Thresholds.objects.update_or_create(defaults=values)
