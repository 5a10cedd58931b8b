"""A person as the tests drive one: through the API, or through pages in a browser session."""

import re
from functools import cached_property

from django.test import Client

from accounts import tokens
from core.models import Site
from tests.factories import AccountFactory


class Person:
    def __init__(self, account):
        self.account = account

    @classmethod
    def join(cls, name, **traits):
        return cls(AccountFactory(username=name, **traits))

    @property
    def id(self):
        return str(self.account.pk)

    @cached_property
    def app(self):
        if self.account is None:
            return Client()
        return Client(headers={"Authorization": f"Bearer {tokens.issue(account=self.account)}"})

    @cached_property
    def browser(self):
        client = Client()
        if self.account:
            client.force_login(self.account.user)
        return client

    def call(self, method, path, body=None, *, expect=200, **query):
        send = getattr(self.app, method)
        options = (
            {} if method == "get" else {"data": body or {}, "content_type": "application/json"}
        )
        response = send(f"/api/v1/{path}", query_params=query, **options)
        assert response.status_code == expect, response.content
        return response.json()

    def get(self, path, **options):
        return self.call("get", path, **options)

    def post(self, path, body=None, **options):
        return self.call("post", path, body, **options)

    def tweet(self, text="hello", **fields):
        return self.post("statuses", {"status": text, **fields})["id"]

    def reply(self, id, text="a reply", **fields):
        return self.tweet(text, in_reply_to_id=id, **fields)

    def retweet(self, id):
        return self.post(f"statuses/{id}/reblog")["id"]

    def delete(self, id):
        return self.call("delete", f"statuses/{id}")

    def relate(self, verb, other, **fields):
        return self.post(f"accounts/{other.id}/{verb}", fields)

    def follow(self, *others):
        for other in others:
            self.relate("follow", other)

    def update(self, **fields):
        return self.call("patch", "accounts/update_credentials", fields)

    def ids(self, path, **query):
        return [item["id"] for item in self.get(path, **query)]

    def home(self, **query):
        return self.ids("timelines/home", **query)

    def pages(self, path, **query):
        """Every page of a list, as an app reads it: by following the next link."""
        response = self.app.get(f"/api/v1/{path}", query)
        while items := response.json():
            assert response.status_code == 200, items
            yield [item["id"] for item in items]
            response = self.app.get(re.match(r'<([^>]+)>; rel="next"', response["Link"])[1])

    def page(self, path, *, expect=200):
        response = self.browser.get(path, follow=True)
        assert response.status_code == expect
        return response.text


def set_site(**values):
    Site.objects.update_or_create(defaults=values)


def cards_in(html):
    return re.findall(r'data-tweet="(\d+)"', html)
