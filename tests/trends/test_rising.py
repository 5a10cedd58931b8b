from datetime import timedelta

from django.core.management import call_command

from tests.people import Person, cards_in
from tests.trends.steps import act, crowd, say
from trends.models import RisingModel
from tweets.actions.backdating import add_backdated_likes
from tweets.models import Like

DAY = 86400


def liked(author, fans, *, gap, ago, **fields):
    [tweet] = say([author], "hello", ago=ago, **fields)
    add_backdated_likes(
        [
            Like(account=fan, tweet=tweet, created_at=tweet.created_at + timedelta(seconds=gap * n))
            for n, fan in enumerate(fans, 1)
        ]
    )
    return str(tweet.pk)


def rising(reader):
    call_command("run_task", "update_rising")
    return reader.ids("trends/statuses")


def test_a_quick_start_rises_for_those_who_may_see_it(ana, ben, boss, nobody):
    author, *fans = crowd(7)
    quick = liked(author, fans, gap=10, ago=70)
    liked(author, fans, gap=7000, ago=43000)  # slow
    liked(author, fans, gap=10, ago=40000)  # quick, and long over
    liked(author, fans, gap=10, ago=70, visibility="unlisted")
    alone = ana.tweet()
    for _ in range(5):
        ben.reply(alone)
    assert rising(nobody) == cards_in(ana.page("/explore/rising")) == [quick]
    ana.relate("mute", Person(author))
    assert rising(ana) == []
    boss.page("/admin/trends/risingtweet/")
    act(boss, "risingtweet", "hide", quick)
    assert rising(nobody) == []


def test_it_learns_what_doubles_on_this_site(nobody):
    """Here quick starts die at once, and slow ones last: the opposite of the first guess."""
    author, *fans = crowd(8)
    quick = liked(author, fans[:3], gap=5, ago=20)
    slow = liked(author, fans[:3], gap=2000, ago=6010)
    call_command("run_task", "train_rising")
    assert rising(nobody) == [quick]
    for number in range(50):
        liked(author, fans[:3], gap=5, ago=3 * DAY + number * 5000)
        liked(author, fans[:6], gap=2000, ago=3 * DAY + number * 5000 + 1)
    call_command("run_task", "train_rising")
    assert RisingModel.objects.get().auc > 0.7
    assert rising(nobody) == [slow]


def test_automated_likes_lift_nothing(nobody):
    author, *fans = crowd(4)
    id = liked(author, fans, gap=10, ago=40)
    assert rising(nobody) == [id]
    Person(fans[0]).update(bot=True)
    assert rising(nobody) == []
