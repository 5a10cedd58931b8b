from random import Random

from ops.demo.flood import break_news
from tests.trends.steps import crowd, tags


def test_the_demo_has_something_of_each_kind(nobody):
    break_news(crowd(30), Random(1))
    assert tags(nobody) == ["millpondflood", "lanternnight"]
    assert [event["category"] for event in nobody.get("trends/events")] == ["disaster", "other"]
    assert len(nobody.get("trends/links")) == len(nobody.get("trends/statuses")) == 1
