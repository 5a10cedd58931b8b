"""Fits allauth's sign-up, sign-in and 2FA to Feedsite's accounts."""

import base64
from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import AddEmailForm, LoginForm, SignupForm
from allauth.core import context
from allauth.mfa.adapter import DefaultMFAAdapter
from cryptography.fernet import Fernet
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from accounts import usernames
from accounts.actions import membership
from accounts.models import USERNAME_TAKEN, Account, Invite, User
from accounts.queries import usable_invite
from core import mail
from core.ratelimits import client_address
from moderation import email_domains
from web.visitors import site_of, viewer_of

INVITE_KEY = "invite"
LONGEST_EMAIL = 254


def invite_of(request: HttpRequest) -> Invite | None:
    code = request.session.get(INVITE_KEY)
    return usable_invite(code) if code else None


class SignInForm(LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].label = _("Username or email")


def _unless_blocked(email: str) -> str:
    """Not in the adapter's `clean_email`, which would stop members from resetting a password."""
    if email_domains.is_blocked(email):
        raise ValidationError(_("This site does not accept addresses at that domain."), "blocked")
    return email


class NewEmailForm(AddEmailForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        return _unless_blocked(super().clean_email())


class SignUpForm(SignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invite = invite_of(context.request)
        self.claimed = self.invite.claims if self.invite else None
        self.fields["username"].help_text = usernames.USERNAME_RULE
        self.fields["password1"].help_text = _("At least 8 characters, and not a common password.")
        if self.claimed:
            self.fields["username"].disabled = True
            self.fields["username"].help_text = _("This link makes the account yours.")
            self.initial["username"] = self.claimed.username
        if membership.needs_approval(site=site_of(context.request), invite=self.invite):
            self.fields["reason"] = forms.CharField(
                label=_("Why would you like to join?"),
                help_text=_("An admin reads this before approving your account."),
                max_length=500,
                widget=forms.Textarea({"rows": 3}),
            )

    def clean_email(self) -> str:
        return _unless_blocked(super().clean_email())

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if not usernames.USERNAME.match(username):
            raise ValidationError(usernames.USERNAME_RULE)
        if not self.claimed and Account.objects.named(username).exists():
            raise ValidationError(USERNAME_TAKEN)
        return username


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return membership.may_sign_up(site=site_of(request), invite=invite_of(request))

    def save_user(
        self, request: HttpRequest, user: User, form: SignUpForm, commit: bool = True
    ) -> User:
        user.email = form.cleaned_data["email"]
        user.reason = form.cleaned_data.get("reason", "")
        user.set_password(form.cleaned_data["password1"])
        membership.sign_up(user=user, username=form.cleaned_data["username"], invite=form.invite)
        request.session.pop(INVITE_KEY, None)
        return user

    def clean_email(self, email: str) -> str:
        MaxLengthValidator(LONGEST_EMAIL)(email)  # allauth's forms allow more than it can store
        return email

    def logout(self, request: HttpRequest) -> None:
        account = viewer_of(request)
        super().logout(request)
        if account:
            membership.note_sign_out(account=account)

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    # allauth builds these three from the request's Host header, which the sender chooses.

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: str) -> str:
        return credentials.get("email", credentials.get("username", "")).lower()

    def get_reset_password_from_key_url(self, key: str) -> str:
        return _on_this_site(super().get_reset_password_from_key_url(key))

    def get_email_confirmation_url(self, request: HttpRequest, confirmation: Any) -> str:
        return _on_this_site(super().get_email_confirmation_url(request, confirmation))

    def format_email_subject(self, subject: str) -> str:
        return f"[{site_of(context.request).name}] {subject}"

    def send_mail(self, template_prefix: str, email: str, values: dict[str, Any]) -> None:
        site = {"name": site_of(context.request).name, "domain": settings.SITE_HOST}
        message = self.render_mail(template_prefix, email, values | {"current_site": site})
        mail.send_later(to=email, subject=message.subject, body=message.body)


def _on_this_site(url: str) -> str:
    return settings.SITE_URL + urlsplit(url).path


class TwoFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """Keeps 2FA secrets encrypted, so that a copy of the database alone cannot make codes."""

    def get_totp_issuer(self) -> str:
        return site_of(context.request).name

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return _cipher().decrypt(encrypted_text).decode()


def _cipher() -> Fernet:
    key = salted_hmac("feedsite.two-factor", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
