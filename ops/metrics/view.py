import hmac

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ops.metrics import figures

CLOSED = "Send the value of FEEDSITE_METRICS_TOKEN as a bearer token.\n"


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """The caller's address opens nothing: behind a proxy, everyone seems to be on loopback."""
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    token = settings.METRICS_TOKEN.encode()
    if not (token and scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token)):
        asking = {"WWW-Authenticate": "Bearer"}
        return HttpResponse(CLOSED, status=401, content_type="text/plain", headers=asking)
    return HttpResponse(figures.as_text(), content_type=figures.CONTENT_TYPE)
