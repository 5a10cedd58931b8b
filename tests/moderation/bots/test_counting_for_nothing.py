import numpy as np
from django.core.management import call_command

from recommendations.models import Standing
from recommendations.suggestions.site_graph import SiteGraph
from tests.moderation.bots.steps import DAY, decide, members, on_the_clock, scan, write
from tests.recommendations.suggested import import_follows, reasons
from tests.trends.steps import look, say, tags
from tests.trends.test_rising import liked, rising
from trends import watching


def timers(count):
    """They are suspected from the next scan."""
    accounts = members(count)
    for account in accounts:
        write(account, on_the_clock(), ago=2 * DAY)
    return accounts


def test_their_trend_goes_at_once_and_comes_back_with_a_dismissal(boss, nobody):
    watching.memory.cache_clear()
    bots = timers(8)
    say(bots, "#cheese")
    say(members(8), "#lanterns")
    look()
    assert set(tags(nobody)) == {"cheese", "lanterns"}
    scan()
    assert tags(nobody) == ["lanterns"]
    look()
    assert tags(nobody) == ["lanterns"]
    decide(boss, "dismiss", *bots)
    look()
    assert set(tags(nobody)) == {"cheese", "lanterns"}


def test_their_tweets_do_not_rise_and_their_likes_lift_nothing(nobody):
    bots, (author, *fans) = timers(6), members(7)
    honest = liked(author, fans, gap=10, ago=70)
    lifted, theirs = liked(author, bots, gap=10, ago=70), liked(bots[0], fans, gap=10, ago=70)
    assert set(rising(nobody)) == {honest, lifted, theirs}
    scan()
    assert theirs not in nobody.ids("trends/statuses")
    assert rising(nobody) == [honest]


def test_they_are_not_suggested_and_lead_to_nobody(ana, ben, tmp_path):
    followed, *bots = timers(4)
    [favourite] = members(1)
    pairs = [(bot.username, favourite.username) for bot in (followed, *bots)]
    pairs += [("ana", followed.username), ("ana", "ben"), ("ben", bots[0].username)]
    import_follows(tmp_path, [*pairs, *((bot.username, "ben") for bot in bots)])
    before = reasons(ana)
    assert before[favourite.username] == f"Followed by {followed.username}"
    assert bots[0].username in before

    scan()
    call_command("run_task", "rank_accounts")
    after = reasons(ana)
    assert not {bot.username for bot in bots} & set(after)
    assert followed.username not in " ".join(after.values())
    assert set(Standing.objects.values_list("account__username", flat=True)) == {"ana", "ben"}
    graph, ids = SiteGraph(), np.array([favourite.pk, ben.account.pk, followed.pk])
    assert graph.followers(ids[:2], 10).source.tolist() == [ana.account.pk]
    facts = graph.facts(ids)
    assert (facts.followers.tolist(), facts.following.tolist()) == ([0, 1, 1], [0, 1, 0])
