from random import Random

from django.core.management import call_command

from moderation.models import BotModel
from tests.moderation.bots.steps import decide, members, now_and_then, scan, words, write
from tests.moderation.steps import report
from tests.people import Person


def linkers(count, *, tweets=10, **profile):
    accounts = members(count, **profile)
    for account in accounts:
        texts = (f"{words()} https://blog.example/{number}" for number in range(tweets))
        write(account, now_and_then(texts))
    return accounts


def train():
    call_command("run_task", "train_bots")
    return BotModel.objects.filter(is_live=True).first()


def teach(boss, pairs):
    """On this site, those who post links and have followers are bloggers."""
    bloggers, spammers = linkers(pairs, followers_count=50), linkers(pairs)
    scan()
    for blogger, spammer in zip(bloggers, spammers, strict=True):
        decide(boss, "dismiss", blogger)
        decide(boss, "uphold", spammer)


def test_it_learns_from_decisions_and_a_model_that_is_no_better_stays_out(boss):
    teach(boss, 5)
    assert (train(), BotModel.objects.count()) == (None, 0)
    teach(boss, 13)
    live = train()
    assert (live.auc, live.mistakes, live.rival_auc) == (1, 0, 0.5)
    assert (train(), BotModel.objects.count()) == (live, 1)  # nothing new to learn

    [blogger], [spammer] = linkers(1, followers_count=50), linkers(1)
    linkers(1, tweets=2)  # as few followers, but it has done nothing
    queue = scan()
    assert list(queue) == [spammer.username]
    assert "Posts little but links" in queue[spammer.username]
    assert "Going by moderators' decisions" in queue[spammer.username]
    decide(boss, "uphold", spammer)
    assert (train(), BotModel.objects.count()) == (live, 2)

    assert "1.000" in boss.page("/admin/moderation/botmodel/")
    form = {"action": "retire", "_selected_action": live.pk}
    boss.browser.post("/admin/moderation/botmodel/", form)
    assert train() is None
    write(blogger, [(0, "https://blog.example/more")], ago=60)
    assert list(scan()) == [blogger.username]


def test_decisions_with_no_pattern_leave_the_rules_in_charge(boss):
    accounts = linkers(36)
    scan()
    Random(1).shuffle(accounts)
    for place, account in enumerate(accounts):
        decide(boss, "dismiss" if place % 2 else "uphold", account)
    assert train() is None
    assert bytes(BotModel.objects.get().trees) == b""


def test_penalties_for_spam_teach_it_what_the_rules_miss(ana, boss):
    def few_links(count, **profile):
        """Seven tweets in ten have one, which is only a hint."""
        accounts = linkers(count, **profile)
        for account in accounts:
            write(account, now_and_then(words() for _ in range(4)), ago=9000)
        return accounts

    bloggers, missed = linkers(17, followers_count=50), few_links(17)
    assert len(scan()) == 17
    for blogger, spammer in zip(bloggers, missed, strict=True):
        report(ana, Person(spammer), category="spam")
        decide(boss, "dismiss", blogger)
        decide(boss, "suspend", spammer)
    assert train().mistakes == 0
    [another] = few_links(1)
    assert list(scan()) == [another.username]
