from accounts import tokens
from accounts.models import Account
from accounts.oauth import apps
from accounts.oauth.models import OUT_OF_BAND


def sign_in_an_app(visitor: Account) -> None:
    """Gives the visitor an app to see in the settings. Nobody keeps its secret or its token."""
    app, _ = apps.register(
        name="Acorn for phones",
        redirect_uris=[OUT_OF_BAND],
        scope="read write push",
        website="",
        address="demo",
    )
    tokens.issue(account=visitor, app=app, scope=app.scope)
