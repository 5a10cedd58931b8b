"""What a request pays for its id and its metrics: `python -m benchmarks.request_log`."""

import os
import time
from tempfile import TemporaryDirectory

import django

REQUESTS = 50_000


def main() -> None:
    from django.http import HttpResponse
    from django.test import RequestFactory
    from django.urls import resolve

    from core.request_log import RequestLogMiddleware

    request, response = RequestFactory().get("/api/v1/timelines/home"), HttpResponse()
    request.resolver_match = resolve(request.path)
    middleware = RequestLogMiddleware(lambda _: response)
    started = time.process_time()
    for _ in range(REQUESTS):
        middleware(request)
    print(f"{(time.process_time() - started) / REQUESTS * 1e6:.1f} µs of CPU a request")


if __name__ == "__main__":
    # An empty data folder has no Redis, so the counts reach no real site.
    with TemporaryDirectory() as folder:
        os.environ |= {"FEEDSITE_DATA_DIR": folder, "REDIS_URL": ""}
        os.environ["DJANGO_SETTINGS_MODULE"] = "feedsite.settings"
        django.setup()
        main()
