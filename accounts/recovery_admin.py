"""Actions for the admin's list of users. Some hand over an account, so all need "change"."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.actions import email, recovery
from accounts.models import User


@admin.action(description=_("Make a link to reset the password"), permissions=["change"])
def reset_link(model_admin: Any, request: HttpRequest, users: QuerySet[User]) -> None:
    def show_link(user: User) -> None:
        model_admin.message_user(request, f"{user}: {recovery.reset_link(user=user)}")

    model_admin.act_on_each(request, users, show_link, gettext("Made a reset link"))


@admin.action(description=_("Clear two-factor authentication"), permissions=["change"])
def clear_two_factor(model_admin: Any, request: HttpRequest, users: QuerySet[User]) -> None:
    model_admin.act_on_each(
        request, users, lambda user: recovery.clear_two_factor(user=user), gettext("Cleared 2FA")
    )


@admin.action(description=_("Let them write without confirming"), permissions=["change"])
def waive_confirmation(model_admin: Any, request: HttpRequest, users: QuerySet[User]) -> None:
    model_admin.act_on_each(
        request, users, lambda user: email.waive_confirmation(user=user), gettext("May write")
    )


ACTIONS = (reset_link, clear_two_factor, waive_confirmation)
