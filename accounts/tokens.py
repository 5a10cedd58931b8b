"""API tokens and their scopes."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from accounts.models import Account, Token
from core import db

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


class Bearer(NamedTuple):
    account: Account
    scope: str
    alongside: Sequence[Any]


def find(secret: str, *, alongside: str = "NULL") -> Bearer | None:
    """Who holds this token. `alongside` is more SQL columns about their `account`."""
    sql = f"""
        SELECT {db.columns_of(Account, "account")}, token.scope, {alongside}
        FROM accounts_token token JOIN accounts_account account ON account.id = token.account_id
        WHERE token.digest = %(digest)s
          AND (SELECT is_active FROM accounts_user WHERE id = account.user_id) IS NOT false"""
    for row in db.rows(sql, {"digest": digest(secret)}):
        account, rest = db.take_model(Account, row)
        return Bearer(account, rest[0], rest[1:])
    return None


def allows(granted: str, needed: str) -> bool:
    """Does a token's scope cover this one? `read` covers `read:accounts`, and so on."""
    scopes = granted.split()
    if needed in scopes or needed.partition(":")[0] in scopes:
        return True
    return "follow" in scopes and needed in FOLLOW_SCOPES
