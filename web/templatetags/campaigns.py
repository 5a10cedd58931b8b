from django import template

from promotions import alerts

register = template.Library()


@register.inclusion_tag("promotions/waiting.html")
def waiting_campaigns() -> dict[str, object]:
    return {"count": alerts.waiting().count(), "path": alerts.WAITING_LIST}
