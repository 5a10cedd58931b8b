from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from accounts.actions.profile import update_profile
from accounts.models import Account
from core.errors import Refused
from web.forms import ProfileForm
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
