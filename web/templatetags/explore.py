from collections.abc import Sequence

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from trends.models import Happening
from trends.queries import recent_disasters

register = template.Library()

WIDTH, HEIGHT, MARGIN = 72, 28, 2


@register.simple_tag
def sparkline(counts: Sequence[int]) -> SafeString:
    across = (WIDTH - 2 * MARGIN) / (len(counts) - 1)
    up = (HEIGHT - 2 * MARGIN) / max(*counts, 1)
    points = " ".join(
        f"{MARGIN + place * across:.1f},{HEIGHT - MARGIN - count * up:.1f}"
        for place, count in enumerate(counts)
    )
    return format_html(
        '<svg class="sparkline" viewBox="0 0 {} {}" role="img" aria-label="{}">'
        '<polyline points="{}"/></svg>',
        WIDTH,
        HEIGHT,
        f"The last six hours: at most {max(counts)} people in a quarter of an hour",
        points,
    )


@register.filter
def stretch(minutes: int) -> str:
    if minutes < 120:
        return "hour" if minutes == 60 else "minute" if minutes == 1 else f"{minutes} minutes"
    return f"{round(minutes / 60)} hours"


@register.simple_tag
def disasters() -> list[Happening]:
    return list(recent_disasters())
