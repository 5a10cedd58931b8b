import pytest
from django.contrib import admin
from django.db.models import CASCADE, PROTECT, RESTRICT
from django.test import RequestFactory

from accounts.models import Token, User
from notifications.models import PushSubscription
from tests.accounts.steps import sign_up
from tests.factories import PASSWORD, AccountFactory, ListFactory
from tests.people import Person, set_site
from tests.web.test_admin import act
from tests.web.test_signing_in import sign_in

ADMIN = ("is_active", "is_staff", "is_superuser")


def tick(boss, person, *boxes):
    path = f"/admin/accounts/user/{person.account.user_id}/change/"
    return boss.browser.post(path, dict.fromkeys(boxes, "on"), follow=True).text


@pytest.fixture
def applicant(boss, ana):
    set_site(sign_up="approval", members_only=True)
    return sign_up(reason="I bake")


def test_ticking_can_sign_in_is_no_approval(boss, applicant):
    assert "has not been approved" in tick(boss, applicant, "is_active")
    assert not User.objects.get(username="dee").is_active


def test_an_applicant_stays_out_whatever_that_box_says(applicant, client):
    User.objects.update(is_active=True)
    assert "Waiting for an admin" in sign_in(client, "dee").text
    client.force_login(applicant.account.user)
    assert client.get("/public").url.startswith("/auth/login/")
    assert client.post("/compose", {"text": "hi"}).url.startswith("/auth/login/")


def test_each_who_cannot_sign_in_is_told_why(boss, ana, applicant, client):
    act(boss, "accounts/account", "turn_down", applicant.id)
    assert "was turned down" in sign_in(client, "dee").text
    tick(boss, ana)
    assert "is disabled" in sign_in(client, "ana").text
    assert "is disabled" not in sign_in(client, "ana", PASSWORD + "?").text


def test_the_lists_tell_refused_from_pending_and_deleted_from_suspended(boss, ana, applicant):
    act(boss, "accounts/account", "turn_down", applicant.id)
    ana.browser.post("/settings/delete", {"password": PASSWORD, "username": "ana"})
    listed = "/admin/accounts/account/?"
    assert "I bake" not in boss.page(f"{listed}q=dee")
    assert ">dee<" not in boss.page(f"{listed}standing=pending")
    assert ">ana<" not in boss.page(f"{listed}standing=suspended")
    assert ">Deleted<" in boss.page(f"{listed}q=ana")


@pytest.mark.parametrize("unticked", ADMIN)
def test_the_last_admin_keeps_their_rights(boss, unticked):
    AccountFactory(moderator=True)
    AccountFactory(admin=True, suspended=True)
    kept = [box for box in ADMIN if box != unticked]
    assert "last admin" in tick(boss, boss, *kept)
    boss.page("/admin/accounts/user/")

    AccountFactory(admin=True)
    tick(boss, boss, *kept)
    assert not getattr(User.objects.get(username="boss"), unticked)


@pytest.mark.parametrize("from_the_list", [False, True])
def test_a_token_goes_with_its_push_subscription(boss, ana, from_the_list):
    ana.home()
    token = Token.objects.get()
    PushSubscription.objects.create(account=ana.account, token=token, is_standard=True, kinds=[])
    form = {"post": "yes", "action": "delete_selected", "_selected_action": token.pk}
    page = "" if from_the_list else f"{token.pk}/delete/"
    boss.browser.post(f"/admin/accounts/token/{page}", form)
    ana.get("timelines/home", expect=401)
    assert not PushSubscription.objects.exists()


def test_no_other_delete_is_blocked_by_what_goes_with_it(boss):
    request = RequestFactory().get("/admin/")
    request.user = boss.account.user
    deletable = {m: a.has_delete_permission(request) for m, a in admin.site._registry.items()}

    def blockers(model):
        for link in model._meta.get_fields(include_hidden=True):
            if link.auto_created and not link.concrete and not link.many_to_many:
                if link.on_delete in (PROTECT, RESTRICT):
                    yield link.related_model
                elif link.on_delete is CASCADE:
                    is_free = deletable.get(link.related_model, True)
                    yield from blockers(link.related_model) if is_free else [link.related_model]

    blocked = {model for model, may in deletable.items() if may and list(blockers(model))}
    assert blocked == {Token}  # which the test above deletes


def test_an_invite_looks_up_the_accounts_that_can_be_claimed(boss, ana):
    AccountFactory(username="imported", imported=True)
    form = boss.page("/admin/accounts/invite/add/")
    link = form.partition('" class="related-lookup"')[0].rpartition('href="')[2]
    found = boss.page(link.replace("&amp;", "&") + "&_popup=1")
    assert ">imported<" in found
    assert ">ana<" not in found


def test_the_admin_links_only_to_pages_that_open(boss, ana, applicant):
    page = f"/admin/accounts/account/{ana.id}/change/"
    assert 'href="/@ana" class="viewsitelink"' in boss.page(page)
    assert "viewsitelink" not in boss.page(f"/admin/accounts/account/{applicant.id}/change/")
    set_site(sign_up="open")
    assert "/admin/accounts/user/" not in Person.join("mod", moderator=True).page(page)
    assert f"/admin/accounts/user/{ana.account.user_id}/" in boss.page(page)


def test_view_on_site_is_not_offered_for_what_is_private(boss, ana):
    for page, is_offered in [
        (f"tweets/tweet/{ana.tweet()}", True),
        (f"tweets/tweet/{ana.tweet(visibility='private')}", False),
        (f"accounts/list/{ListFactory(owner=ana.account).pk}", False),
    ]:
        assert ("viewsitelink" in boss.page(f"/admin/{page}/change/")) == is_offered
