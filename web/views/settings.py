from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from accounts.actions import renaming
from accounts.actions.profile import update_profile
from accounts.models import Account
from web.answers import posted, refusals_shown_on, status_of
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
        with refusals_shown_on(form):
            update_profile(account=viewer, changes=form.changes())
            messages.success(request, _("Your profile was saved."))
            return redirect("/settings")
    return render(request, "settings/profile.html", {"form": form}, status=status_of(form))


@require_http_methods(["GET", "HEAD", "POST"])
@for_members
def username(request: HttpRequest, viewer: Account) -> HttpResponse:
    form = UsernameForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            renaming.change_username(account=viewer, username=form.cleaned_data["username"])
            messages.success(request, _("You are now %(account)s.") % {"account": viewer})
            return redirect("/settings/username")
    context = {
        "form": form,
        "days": renaming.BETWEEN_CHANGES.days,
        "next_change_at": renaming.next_change_at(viewer),
        "former": viewer.former_usernames.order_by("-pk").values_list("name", flat=True),
    }
    return render(request, "settings/username.html", context, status=status_of(form))
