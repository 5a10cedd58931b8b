"""An app as the tests drive one."""

from urllib.parse import parse_qsl, urlencode

from django.test import Client

OOB = "urn:ietf:wg:oauth:2.0:oob"
CALLBACK = "https://app.example/callback"


def with_token(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def register(**fields):
    usual = {"client_name": "Pocket", "redirect_uris": CALLBACK, "scopes": "read write"}
    return Client().post("/api/v1/apps", usual | fields, "application/json")


class App:
    def __init__(self, **fields):
        self.shape = register(**fields).json()
        self.credentials = {name: self.shape[name] for name in ("client_id", "client_secret")}
        self.redirect_uri = self.shape["redirect_uris"][0]

    def consent_page(self, **query):
        usual = {
            "response_type": "code",
            "client_id": self.shape["client_id"],
            "redirect_uri": self.redirect_uri,
            "scope": " ".join(self.shape["scopes"]),
        }
        return f"/oauth/authorize?{urlencode(usual | query)}"

    def code(self, person, **query):
        sent_to = person.browser.post(self.consent_page(**query), {"decision": "allow"})["Location"]
        return dict(parse_qsl(sent_to.partition("?")[2]))["code"]

    def post(self, path, **fields):
        return Client().post(f"/oauth/{path}", self.credentials | fields, "application/json")

    def swap(self, code, **fields):
        usual = {"grant_type": "authorization_code", "redirect_uri": self.redirect_uri}
        return self.post("token", code=code, **usual | fields)

    def token_for(self, person, **query):
        return self.swap(self.code(person, **query)).json()["access_token"]

    def own_token(self, scope="read write"):
        reply = self.post("token", grant_type="client_credentials", scope=scope)
        return reply.json()["access_token"]
