import pytest

from tests.core.test_events import fail_in_postgres
from timelines import queries


@pytest.mark.parametrize("path", ["/public", "/api/v1/timelines/public"])
@pytest.mark.parametrize(("code", "status"), [("53100", 503), ("54000", 500)])
def test_a_request_is_asked_to_come_again_only_if_waiting_can_help(
    client, db, monkeypatch, path, code, status
):
    monkeypatch.setattr(queries, "public", lambda **_: fail_in_postgres(code))
    client.raise_request_exception = False
    response = client.get(path)
    assert (response.status_code, "Retry-After" in response) == (status, status == 503)
