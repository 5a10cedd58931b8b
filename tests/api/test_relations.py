from accounts.actions import membership, relations
from tests.people import Person


def flags(person, other):
    [relationship] = person.get("accounts/relationships", **{"id[]": other.id})
    return {name for name, value in relationship.items() if value is True}


def counts(person):
    account = person.get("accounts/verify_credentials")
    return account["following_count"], account["followers_count"]


def test_following_twice_counts_once_and_keeps_the_choice_about_retweets(ana, ben):
    ana.relate("follow", ben, reblogs=False)
    ana.follow(ben)
    assert (flags(ana, ben), flags(ben, ana)) == ({"following"}, {"followed_by"})
    assert ana.relate("follow", ben, reblogs=True)["showing_reblogs"]
    assert (counts(ana), counts(ben)) == ((1, 0), (0, 1))
    assert (ana.ids(f"accounts/{ana.id}/following"), ana.ids(f"accounts/{ben.id}/followers")) == (
        [ben.id],
        [ana.id],
    )
    for _ in range(2):
        ana.relate("unfollow", ben)
    assert counts(ana) == counts(ben) == (0, 0)


def test_a_locked_account_accepts_and_rejects_requests(ana, ben, cy):
    ana.update(locked=True)
    id = ana.tweet(visibility="private")
    ben.follow(ana)
    cy.follow(ana)
    assert "requested" in flags(ben, ana)
    assert (ben.home(), counts(ana)) == ([], (0, 0))
    assert ana.ids("follow_requests") == [cy.id, ben.id]

    assert ana.post(f"follow_requests/{ben.id}/authorize")["followed_by"]
    ana.post(f"follow_requests/{cy.id}/reject")
    assert (ben.home(), cy.home(), ana.ids("follow_requests")) == ([id], [], [])
    ana.post(f"follow_requests/{cy.id}/authorize", expect=404)


def test_nobody_can_accept_their_own_request(ana, ben):
    ana.update(locked=True)
    ben.follow(ana)
    ben.post(f"follow_requests/{ana.id}/authorize", expect=404)


def test_unlocking_accepts_those_who_wait(ana, ben):
    ana.update(locked=True)
    ben.follow(ana)
    assert ana.update(locked=False)["id"] == ana.id
    assert "following" in flags(ben, ana)


def test_a_block_ends_the_follows_both_ways_and_stops_new_ones(ana, ben, cy):
    ana.follow(ben, cy)
    ben.follow(ana, cy)
    ana.relate("block", ben)
    assert (flags(ana, ben), flags(ben, ana)) == ({"blocking"}, {"blocked_by"})
    assert counts(ana) == counts(ben) == (1, 0)
    ben.post(f"accounts/{ana.id}/follow", expect=403)
    ana.post(f"accounts/{ben.id}/follow", expect=403)
    assert ben.ids(f"accounts/{cy.id}/followers") == [ben.id]
    assert ben.ids(f"accounts/{ana.id}/following") == []
    assert ana.ids("blocks") == [ben.id]
    ana.relate("unblock", ben)
    assert flags(ana, ben) == set()


def test_a_mute_is_not_shown_to_the_muted(ana, ben):
    ana.relate("mute", ben)
    assert (ana.ids("mutes"), flags(ben, ana)) == ([ben.id], set())
    assert not ana.relate("unmute", ben)["muting"]


def test_nobody_can_follow_mute_or_block_themselves(ana):
    for verb, status in [("follow", 403), ("mute", 422), ("block", 422)]:
        assert "yourself" in ana.post(f"accounts/{ana.id}/{verb}", expect=status)["error"]


def test_the_following_limit_holds_for_follows_and_for_accepted_requests(ana, ben, cy, monkeypatch):
    monkeypatch.setattr(relations, "MOST_FOLLOWING", 1)
    cy.update(locked=True)
    ana.follow(cy, ben)
    assert "the limit" in ana.post(f"accounts/{Person.join('dee').id}/follow", expect=422)["error"]
    assert "the limit" in cy.post(f"follow_requests/{ana.id}/authorize", expect=422)["error"]
    assert cy.ids("follow_requests") == [ana.id]


def test_followers_page_by_when_they_followed(ana):
    fans = [Person.join(f"fan{number}") for number in range(5)]
    for fan in reversed(fans):
        fan.follow(ana)
    ids = [fan.id for fan in fans]
    assert list(ana.pages(f"accounts/{ana.id}/followers", limit=2)) == [ids[:2], ids[2:4], ids[4:]]


def test_a_suspended_account_can_be_let_go_of_but_not_followed(ana, ben):
    ana.follow(ben)
    ana.relate("mute", ben)
    membership.set_suspended(account=ben.account, suspended=True)
    assert ana.ids("mutes") == [ben.id]
    ana.relate("unfollow", ben)
    ana.relate("unmute", ben)
    assert (flags(ana, ben), counts(ana)) == (set(), (0, 0))
    ana.post(f"accounts/{ben.id}/follow", expect=404)
