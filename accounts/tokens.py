"""API tokens and their scopes."""

import hashlib
import secrets

from accounts.models import Account, Token

EVERY_USER_SCOPE = "read write follow push"
# Mastodon's older scope, which stands for these six.
FOLLOW_SCOPES = {
    f"{verb}:{noun}" for verb in ("read", "write") for noun in ("follows", "blocks", "mutes")
}


def digest(secret: str) -> str:
    # A token is 256 random bits, so a quick hash without salt cannot be reversed.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(*, account: Account, scope: str = EVERY_USER_SCOPE) -> str:
    """Returns the token itself, which cannot be had again."""
    secret = secrets.token_urlsafe(32)
    Token.objects.create(account=account, digest=digest(secret), scope=scope)
    return secret


def find(secret: str) -> Token | None:
    tokens = Token.objects.select_related("account").exclude(account__user__is_active=False)
    return tokens.filter(digest=digest(secret)).first()


def allows(granted: str, needed: str) -> bool:
    """Does a token's scope cover this one? `read` covers `read:accounts`, and so on."""
    scopes = granted.split()
    if needed in scopes or needed.partition(":")[0] in scopes:
        return True
    return "follow" in scopes and needed in FOLLOW_SCOPES
