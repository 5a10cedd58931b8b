from functools import partial

import pytest

from tests.own_server import own_server


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return partial(django_capture_on_commit_callbacks, execute=True)


@pytest.fixture
def server(monkeypatch, settings):
    """Fetching is on, and reaches only this. `pages` has a status, body and headers by path."""
    with own_server(monkeypatch) as server:
        settings.FETCH, server.pages = True, {}

        def answer(request):
            status, body, headers = server.pages.get(request.path, (404, b"", {}))
            request.reply(status, body, **headers)

        server.answer = answer
        yield server
