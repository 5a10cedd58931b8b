"""The migration for applicants whom an admin let in by ticking "can sign in"."""

from accounts.models import Account, User
from tests.accounts.steps import sign_up
from tests.data_migrations import run_again
from tests.factories import TweetFactory
from tests.people import set_site
from tests.web.test_admin import act


def test_they_are_shut_out_and_what_the_turned_down_wrote_is_hidden(boss, ana):
    set_site(sign_up="approval")
    waiting, refused, quiet = (sign_up(name, reason="Hi") for name in ("dee", "eve", "fay"))
    User.objects.update(is_active=True)
    kept = TweetFactory(author=waiting.account)
    TweetFactory(author=refused.account)
    for person in (refused, quiet):
        act(boss, "accounts/account", "turn_down", person.id)
    assert len(ana.ids("timelines/public")) == 2

    run_again("accounts", "shut_out_applicants")
    assert {user.username for user in User.objects.filter(is_active=True)} == {"boss", "ana"}
    assert [one.username for one in Account.objects.exclude(suspended_at=None)] == ["eve"]
    assert ana.ids("timelines/public") == [str(kept.pk)]
