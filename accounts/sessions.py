"""Browsers' sign-ins. This module is also Django's session engine."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.contrib.sessions.backends import db as stored_sessions
from django.contrib.sessions.models import Session
from django.db.models.functions import Now

from accounts.models import Account
from core import db


class SessionStore(stored_sessions.SessionStore):
    """Django's database sessions, read without the ORM, as every page reads one."""

    def load(self) -> dict[str, Any]:
        sql = """SELECT session_data FROM django_session
                 WHERE session_key = %(key)s AND expire_date > statement_timestamp()"""
        for data in db.column(sql, {"key": self.session_key}):
            return self.decode(data)
        self._session_key = None
        return {}


class SignIn(NamedTuple):
    account_id: int
    session_key: str
    password_hash: str  # a new password ends every sign-in made with the old one


def still_valid(sign_ins: Collection[SignIn]) -> set[SignIn]:
    sessions = Session.objects.filter(
        pk__in=[s.session_key for s in sign_ins], expire_date__gt=Now()
    )
    keys = set(sessions.values_list("pk", flat=True))
    accounts = Account.objects.in_good_standing().filter(
        pk__in=[s.account_id for s in sign_ins], user__is_active=True
    )
    passwords = dict(accounts.values_list("pk", "user__password"))
    return {
        sign_in
        for sign_in in sign_ins
        if sign_in.session_key in keys
        and passwords.get(sign_in.account_id) == sign_in.password_hash
    }
