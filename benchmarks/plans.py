"""The four plans on four workloads, in total CPU.

The community is made up so that fame and pace differ, as they do in life: many well-known authors
seldom tweet, a few lesser-known ones tweet all day, and a few readers do most of the reading.
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks import dataset, site
from benchmarks.results import Result
from core import db
from core.redis import timeline_store

PLANS = ("adaptive", "threshold", "push", "pull")
ROUNDS = 3
READERS, KEEN_READERS = 4000, 20
WELL_KNOWN, PROLIFIC = 200, 6


class Workload(NamedTuple):
    reads: int
    tweets: int
    prolific_share: float = 0.9
    bursting_share: float = 0.0  # of the tweets, by two well-known authors


WORKLOADS = {
    "read-heavy": Workload(reads=700, tweets=10, prolific_share=0.5),
    "write-heavy": Workload(reads=30, tweets=240),
    "mixed": Workload(reads=500, tweets=120),
    "flash-crowd": Workload(reads=300, tweets=160, bursting_share=0.85),
}


def compare() -> Iterator[Result]:
    readers = dataset.make_accounts("reader", READERS)
    well_known = dataset.make_accounts("known", WELL_KNOWN)
    prolific = dataset.make_accounts("prolific", PROLIFIC)
    for authors, followers in ((well_known, 3000), (prolific, 1800)):
        dataset.add_follows(f"""
            SELECT reader, author
            FROM generate_series({authors[0]}, {authors[-1]}) author, LATERAL (
                SELECT reader FROM generate_series({readers[0]}, {readers[-1]}) reader
                ORDER BY hashint8(reader::bigint * author) LIMIT {followers}) chosen""")
    everyone = readers + well_known + prolific
    tokens = dict(zip(everyone, dataset.tokens_for(everyone), strict=True))
    keen = [site.home(tokens[id]) for id in readers[:KEEN_READERS]]

    def calls(workload: Workload, random: Random) -> list[site.Call]:
        def reader() -> int:
            return random.choice(readers[:KEEN_READERS] if random.random() < 0.97 else readers)

        def author() -> int:
            if random.random() < workload.bursting_share:
                return random.choice(well_known[:2])
            return random.choice(
                prolific if random.random() < workload.prolific_share else well_known
            )

        texts = dataset.texts()
        made = [site.home(tokens[reader()]) for _ in range(workload.reads)]
        made += [site.tweet(tokens[author()], random.choice(texts)) for _ in range(workload.tweets)]
        random.shuffle(made)
        return made

    def start_afresh() -> None:
        """No plan is left from the run before, so making them counts against `adaptive`."""
        timeline_store().flushall()
        db.execute("DELETE FROM timelines_plan")
        db.execute("DELETE FROM timelines_celebrity")
        dataset.plant_lists(readers[KEEN_READERS:])
        db.execute("VACUUM ANALYZE tweets_tweet, core_event, timelines_plan, timelines_celebrity")
        site.send(keen * 2)

    with site.running("pull"):
        site.cpu_for(site.tweet(tokens[id], "Hello") for id in (well_known + prolific) * 2)
    dataset.settle()

    seconds: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for number in range(ROUNDS):
        for plan in PLANS[number:] + PLANS[:number]:
            with site.running(plan):
                site.cpu_for(calls(Workload(reads=40, tweets=20), Random(0)))
                for name, workload in WORKLOADS.items():
                    start_afresh()
                    seconds[name, plan].append(site.cpu_for(calls(workload, Random(number))))

    for name in WORKLOADS:
        medians = {plan: median(seconds[name, plan]) for plan in PLANS}
        ratio = medians["adaptive"] / min(medians[plan] for plan in PLANS[1:])
        detail = ", ".join(f"`{plan}` {medians[plan]:.2f} s" for plan in PLANS)
        bar = 1 if name == "mixed" else 1.1
        yield Result(f"`adaptive` against the best other plan, {name}", ratio, "×", detail, bar)
