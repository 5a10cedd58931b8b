"""The learned ranker: its examples, its training, and its versions."""

from datetime import timedelta
from math import prod

import numpy as np
import pytest
from django.db.models import F

from recommendations.models import Impression, Ranker
from recommendations.ranking import features, impressions, ngrams, training
from recommendations.ranking.network import Network
from tests.people import Person
from tests.top import backdate, rankings, run_task, top
from tweets.actions import reactions

WIDTH = len(features.NAMES)


def let_impressions_settle():
    Impression.objects.update(created_at=F("created_at") - impressions.TIME_TO_RESPOND)


def test_an_example_holds_the_features_of_the_moment_that_it_was_shown(ana, ben, cy):
    ana.follow(ben)
    ids = [backdate(ben, hours=hours) for hours in (1, 2, 3, 4)]
    top(ana, limit=2)
    cy.post(f"statuses/{ids[1]}/favourite")
    top(ana, limit=2, max_id=ids[1])
    ana.post(f"statuses/{ids[2]}/favourite")  # on a page that she never pages past
    top(ana)
    assert impressions.showings() == []  # she may yet respond to the others
    let_impressions_settle()
    [showing] = impressions.showings()
    assert showing.engaged.tolist() == [False, False, True]
    assert showing.features[:, features.NAMES.index("like")].tolist() == [0, 0, 0]
    assert showing.features[:, features.NAMES.index("affinity")].tolist() == [0, 0, 0]


@pytest.fixture
def link_lovers(db, monkeypatch):
    """Returns a way to have readers go through their feeds, and like the tweet with a link."""
    monkeypatch.setattr(training, "FEWEST_HELD_BACK", 4)
    authors = [Person.join(f"author{number}") for number in range(5)]
    plain = [backdate(author, hours=1 + n) for n, author in enumerate(authors[1:])]
    linked = backdate(authors[0], hours=60, text="see https://example.org")

    def read(count, likes=linked):
        for _ in range(count):
            reader = Person.join(f"reader{Impression.objects.count()}")
            reader.follow(*authors)
            list(reader.pages("timelines/top"))
            read.likes.append((reader.account, int(likes)))
        return reader

    def train():
        # Only now, so that no reader's EdgeRank was helped by the others' likes.
        for account, id in read.likes:
            reactions.like(account=account, id=id)
        let_impressions_settle()
        run_task("train_ranker")
        read.newcomer = Person.join(f"newcomer{Ranker.objects.count()}x{len(read.likes)}")
        read.newcomer.follow(*authors)

    read.likes, read.train, read.linked, read.plain = [], train, linked, plain
    return read


def test_a_ranker_goes_live_when_it_wins_and_an_admin_can_roll_it_back(link_lovers, boss):
    link_lovers(7)
    link_lovers.train()
    assert not Ranker.objects.exists()  # too few to judge by
    link_lovers(3)
    link_lovers.train()
    first = Ranker.objects.get()
    assert (first.state, first.score, first.live_score) == ("live", 1, None)
    reader = link_lovers.newcomer
    id, ranking = next(iter(rankings(reader).items()))
    assert (id, ranking["model"]) == (link_lovers.linked, "learned")
    assert ranking["score"] == pytest.approx(prod(ranking["parts"].values()), 1e-3)
    assert "the model that has learned" in reader.page(f"/tweets/{id}/why")

    run_task("train_ranker")
    assert Ranker.objects.count() == 1  # nothing new to learn from
    link_lovers(8)
    link_lovers.train()
    second = Ranker.objects.latest("pk")
    assert (second.state, second.score, second.live_score) == ("lost", 1, 1)
    assert second.learned_until > first.learned_until

    def act(action, ranker):
        chosen = {"action": action, "_selected_action": ranker.pk}
        boss.browser.post("/admin/recommendations/ranker/", chosen)
        return list(Ranker.objects.order_by("pk").values_list("state", flat=True))

    assert f"{first.edgerank_score:.3f}" in boss.page("/admin/recommendations/ranker/")
    assert act("use_edgerank", first) == ["rolled_back", "rolled_back"]
    assert rankings(reader)[id]["model"] == "edgerank"
    assert act("roll_back", first) == ["live", "rolled_back"]
    assert rankings(reader)[id]["model"] == "learned"


def test_edgerank_serves_alone_while_no_ranker_beats_it(link_lovers):
    link_lovers(10, likes=link_lovers.plain[0])
    link_lovers.train()
    assert Ranker.objects.get().state == "lost"
    assert {r["model"] for r in rankings(link_lovers.newcomer).values()} == {"edgerank"}


def made_up_showings(count, seed):
    """The reader engages where two features agree in sign, which no linear model can learn."""
    random = np.random.default_rng(seed)
    showings = []
    for stamp in range(1, count + 1):
        rows = np.zeros((8, WIDTH), np.float16)
        rows[:, 0] = random.choice([-1, 1], 8)
        rows[:, 1] = rows[:, 0] * [1, *[-1] * 7]
        rows[:, 2] = random.normal(size=8)
        showings.append(training.Showing(stamp, rows, random.random(8), np.arange(8) == 0))
    return showings


def test_the_network_learns_what_is_not_linear_and_goes_on_from_its_last_weights(monkeypatch):
    trial = training.trial(made_up_showings(200, 1), last=None, live=None, learned_until=0)
    assert trial.has_won
    assert trial.score > 0.98 > 0.7 > trial.edgerank_score
    assert trial.learned_until == trial.showings == 170

    monkeypatch.setattr(training, "MOST_STEPS", 2)
    later = made_up_showings(60, 2)
    afresh = training.trial(later, last=None, live=None, learned_until=0)
    onward = training.trial(later, last=trial.network, live=None, learned_until=0)
    assert onward.score > 0.98 > afresh.score


def test_gradients_are_those_of_the_loss():
    random = np.random.default_rng(3)
    rows = random.normal(size=(4, 5, WIDTH)).astype(np.float16)
    network, stands_for = Network.untrained(rows[0], random), np.array([0.5, 1, 2, 3])

    def loss():
        z = network.log_odds(rows)
        weight = np.column_stack([np.ones(4), *[stands_for] * 4])
        softmax = np.log((weight * np.exp(z)).sum(axis=1)) - z[:, 0]
        log_loss = (weight * np.logaddexp(0, z)).sum(axis=1) - z[:, 0]
        decay = training.WEIGHT_DECAY / 2 * ((network.W**2).sum() + (network.v**2).sum())
        return (softmax + training.LOG_LOSS_SHARE * log_loss).mean() + decay

    for array, slope in zip(
        network[2:], training.gradients(network, rows, stands_for), strict=True
    ):
        before, nudge = loss(), random.normal(size=array.shape) * 1e-7
        array += nudge
        assert loss() - before == pytest.approx((slope * nudge).sum(), 1e-3)


def test_contributions_add_up_to_the_log_odds_and_survive_storage():
    random = np.random.default_rng(4)
    rows = random.normal(size=(30, WIDTH)).astype(np.float16)
    network = Network.untrained(rows, random)._replace(b=random.normal(size=48))
    stored = Network.from_bytes(network.to_bytes())
    above_average = network.log_odds(rows) - network.log_odds(network.mean)
    assert stored.contributions(rows).sum(axis=1) == pytest.approx(above_average)


def test_texts_are_alike_by_their_words_and_pairs_in_any_script():
    texts = ["Green TEA, please", "tea green", "coffee", "", "私は猫が好き", "green tea! 猫が"]
    words, pairs = (ngrams.likeness(n, count=5, history=[5]) for n in ngrams.hashed(texts))
    assert words / np.log(2) == pytest.approx([2 / 4**0.5, 2 / 3**0.5, 0, 0, 2 / 7**0.5])
    assert pairs / np.log(2) == pytest.approx([1 / 3**0.5, 0, 0, 0, 1 / 6**0.5])
    assert ngrams.likeness(ngrams.hashed(["…"])[0], count=1, history=[]).tolist() == [0]


def test_old_impressions_are_pruned_but_for_a_readers_latest(ana):
    count = impressions.ALWAYS_KEPT + 3
    impressions.record(reader_id=ana.account.pk, seen=dict.fromkeys(range(1, count + 1)))
    Impression.objects.exclude(tweet_id=1).update(created_at=F("created_at") - timedelta(days=31))
    run_task("prune_impressions")
    assert sorted(Impression.objects.values_list("tweet_id", flat=True)) == [
        1,
        *range(4, count + 1),
    ]
