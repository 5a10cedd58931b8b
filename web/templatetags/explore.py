from collections.abc import Sequence

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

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
        _("The last six hours: at most %d people in a quarter of an hour") % max(counts),
        points,
    )


@register.filter
def stretch(minutes: int) -> str:
    if minutes < 120 and minutes != 60:
        return ngettext("in the last minute", "in the last %(count)d minutes", minutes) % {
            "count": minutes
        }
    hours = round(minutes / 60)
    return ngettext("in the last hour", "in the last %(count)d hours", hours) % {"count": hours}


@register.simple_tag
def disasters() -> list[Happening]:
    return list(recent_disasters())
