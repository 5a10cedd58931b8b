from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.actions import renaming
from accounts.actions.profile import update_profile
from accounts.models import Account
from core.errors import Refused
from web.forms import ProfileForm, UsernameForm
from web.visitors import for_members

SHOWN_AS_STORED = ("name", "bio", "default_visibility", "locked", "discoverable", "bot")


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def profile(request: HttpRequest, viewer: Account) -> HttpResponse:
    if request.method == "POST":
        form = ProfileForm(request.POST, request.FILES)
    else:
        form = ProfileForm(initial={name: getattr(viewer, name) for name in SHOWN_AS_STORED})
    for picture in ("avatar", "header"):
        if not getattr(viewer, picture):
            del form.fields[f"remove_{picture}"]

    if form.is_valid():
        try:
            update_profile(account=viewer, changes=form.changes())
        except Refused as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            messages.success(request, "Your profile was saved.")
            return redirect("/settings")
    status = Refused.status if form.errors else 200
    return render(request, "settings/profile.html", {"form": form}, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def username(request: HttpRequest, viewer: Account) -> HttpResponse:
    form = UsernameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            renaming.change_username(account=viewer, username=form.cleaned_data["username"])
        except Refused as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            messages.success(request, f"You are now {viewer}.")
            return redirect("/settings/username")
    context = {
        "form": form,
        "days": renaming.BETWEEN_CHANGES.days,
        "next_change_at": renaming.next_change_at(viewer),
        "former": viewer.former_usernames.order_by("-pk").values_list("name", flat=True),
    }
    status = Refused.status if form.errors else 200
    return render(request, "settings/username.html", context, status=status)
