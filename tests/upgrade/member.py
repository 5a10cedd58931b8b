"""A member of a whole site, with an app's token and a browser's cookies."""

from functools import cached_property

import requests

from tests.factories import PASSWORD


class Member:
    def __init__(self, site, name, password=PASSWORD):
        self.site, self.name, self.password = site, name, password
        self.browser = requests.Session()

    @cached_property
    def token(self):
        return self.site.tokens(self.name)[self.name]

    @cached_property
    def id(self):
        return self.api("accounts/verify_credentials")["id"]

    def api(self, path, body=None, *, method=None, files=None, **headers):
        """The path is under /api/v1, unless it starts with a slash."""
        response = requests.request(
            method or ("GET" if body is None and files is None else "POST"),
            self.site.url + (path if path.startswith("/") else f"/api/v1/{path}"),
            json=body,
            files=files,
            headers={"Authorization": f"Bearer {self.token}"} | headers,
            timeout=60,
        )
        assert response.ok, (path, response.text)
        return response.json()

    def tweet(self, text, **fields):
        return self.api("statuses", {"status": text, **fields})["id"]

    def page(self, path):
        response = self.browser.get(self.site.url + path, timeout=60)
        assert response.ok, (path, response.status_code)
        return response

    def submit(self, path, files=None, **fields):
        """Returns the page that follows."""
        if "csrftoken" not in self.browser.cookies:
            self.page(path)
        fields["csrfmiddlewaretoken"] = self.browser.cookies["csrftoken"]
        response = self.browser.post(self.site.url + path, fields, files=files, timeout=60)
        assert response.ok, (path, response.status_code)
        return response

    def sign_up(self):
        email = f"{self.name}@example.org"
        self.submit("/auth/signup/", username=self.name, email=email, password1=self.password)
        return self

    def sign_in(self):
        """Returns the address that it leads to."""
        return self.submit("/auth/login/", login=self.name, password=self.password).url
