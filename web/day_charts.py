"""The geometry of a bar chart by day. Widths are percentages, so its text keeps its size."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

FEWEST_DAYS = 7  # or one day's bar would be the whole chart
HEIGHT = 64
BAR_SHARE = 0.72


class Bar(NamedTuple):
    day: date
    value: int
    # As text, since a template would write some languages' numbers with a comma.
    x: str
    width: str
    y: int
    height: int


class Chart(NamedTuple):
    title: str
    total: int
    most: int
    first: date
    last: date
    bars: list[Bar]


def chart(title: str, values: Mapping[date, int]) -> Chart:
    first, most = min(values), max(values.values())
    days = max((max(values) - first).days + 1, FEWEST_DAYS)
    slot = 100 / days

    def bar(day: date, value: int) -> Bar:
        x = ((day - first).days + (1 - BAR_SHARE) / 2) * slot
        height = max(round(HEIGHT * value / most), 1)
        return Bar(day, value, f"{x:.2f}%", f"{slot * BAR_SHARE:.2f}%", HEIGHT - height, height)

    bars = [bar(day, value) for day, value in values.items() if value]
    return Chart(title, sum(values.values()), most, first, first + timedelta(days - 1), bars)
