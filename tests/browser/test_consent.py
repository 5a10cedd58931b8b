import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest

from tests.browser.steps import expect
from tests.factories import PASSWORD

SWAP = """async ([site, form]) => {
    const sent = {method: "POST", headers: {"Content-Type": "application/json"}, body: form};
    const token = (await (await fetch(`${site}/oauth/token`, sent)).json()).access_token;
    const headers = {Authorization: `Bearer ${token}`};
    return (await fetch(`${site}/api/v1/accounts/verify_credentials`, {headers})).json();
}"""


@pytest.fixture
def web_app():
    """The address of an empty page on another origin."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/back"
        server.shutdown()


def test_a_web_app_signs_in_past_the_content_security_policy_and_cors(join, site, web_app):
    page = join()
    app = site.api(None, "apps", {"client_name": "Pocket", "redirect_uris": web_app})
    asked = {"client_id": app["client_id"], "redirect_uri": web_app}
    page.goto(f"/oauth/authorize?{urlencode(asked | {'response_type': 'code'})}")
    page.get_by_role("button", name="Not you?").click()
    page.get_by_label("Username or email").fill(page.name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Authorize").click()
    page.wait_for_url(f"{web_app}?code=*")

    [code] = parse_qs(urlsplit(page.url).query)["code"]
    form = {"grant_type": "authorization_code", "code": code, "client_secret": app["client_secret"]}
    assert page.evaluate(SWAP, [site.url, json.dumps(asked | form)])["username"] == page.name
    page.goto("/settings/apps")
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("No app is signed in")).to_be_visible()
