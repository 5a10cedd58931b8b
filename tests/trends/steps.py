import itertools

from django.core.management import call_command

from accounts.models import Account
from core.ids import IDS_IN_A_SECOND, next_id
from trends import watching
from trends.models import Happening
from tweets.actions.backdating import add_backdated
from tweets.models import Tweet

_numbers = itertools.count()
QUAKE = "Earthquake in Riverton, buildings shaking #RivertonQuake"


def crowd(count):
    return Account.objects.bulk_create(
        Account(username=f"person{next(_numbers)}") for _ in range(count)
    )


def say(authors, text, *, ago=60, over=0, **fields):
    """One tweet by each, spread evenly over some seconds that ended some seconds ago."""
    end, tweets = next_id() - ago * IDS_IN_A_SECOND, []
    for place, author in enumerate(authors):
        id = end - place * over * IDS_IN_A_SECOND // len(authors) - next(_numbers)
        values = {"visibility": "public"} | fields
        tweets.append(Tweet(id=id, conversation_id=id, author=author, text=text, **values))
    add_backdated(tweets)
    return tweets


def look():
    call_command("run_task", "update_trends")


def tags(reader, **query):
    return [tag["name"] for tag in reader.get("trends/tags", **query)]


def act(admin, model, action, pk):
    form = {"action": action, "_selected_action": pk}
    assert admin.browser.post(f"/admin/trends/{model}/", form).status_code == 302


def make_events():
    """The ids of one that anyone may see, and of one that is hidden."""
    people = crowd(5)
    say(people, "Lantern parade #lanterns example.org/parade")
    say(people, "Cake contest winners")
    watching.memory.cache_clear()
    watching.look(next_id())
    seen, hidden = Happening.objects.order_by("pk").values_list("pk", flat=True)
    Happening.objects.filter(pk=hidden).update(hidden=True)
    return [seen, hidden]
