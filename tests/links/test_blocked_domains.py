"""What an admin may type to block a domain, for links and for email alike."""

import pytest

from links.models import BlockedDomain
from moderation.models import BlockedEmailDomain

LISTS = {
    "/admin/links/blockeddomain/": BlockedDomain,
    "/admin/moderation/blockedemaildomain/": BlockedEmailDomain,
}
UNDERSTOOD = {
    "mail.example": [
        *("https://mail.example/", "HTTP://Mail.Example:8080/a?b#c", "ftp://mail.example"),
        *("https://mail.example/@ana", "mail.example/?to=ana@other.example", "//mail.example"),
        *("ana@mail.example", "mailto:ana@mail.example", "@mail.example", "*@mail.example"),
        *("*.mail.example", ".mail.example", "https://*.mail.example/*", "*@*.mail.example"),
        *("MAIL.example.", "ｍail.example"),
    ],
    "xn--bcher-kva.example": ["Bücher.example", "ana@bücher.example", "XN--bcher-kva.example"],
    "zip": ["*.zip", ".zip"],
}
REFUSED = [
    *("https", "https:", "https://", "https:/mail.example", "gmail", "ana@", "*", "*.*", "a..b"),
    *("mail*.example", "*mail.example", "mail.*", "a.example b.example", "a.example,b.example"),
    *("a@a.example,b@b.example", "https://a.example/ https://b.example/", "a.example\\@b.example"),
]


@pytest.mark.parametrize(("path", "model"), LISTS.items())
def test_a_domain_is_understood_however_it_is_typed_or_else_refused(boss, path, model):
    for domain, spellings in UNDERSTOOD.items():
        for typed in spellings:
            boss.browser.post(f"{path}add/", {"domain": typed})
            assert [row.domain for row in model.objects.all()] == [domain], typed
            model.objects.all().delete()
    for typed in REFUSED:
        assert "not a domain" in boss.browser.post(f"{path}add/", {"domain": typed}).text, typed
    assert not model.objects.exists()


@pytest.mark.parametrize(("path", "model"), LISTS.items())
def test_a_row_that_was_misread_is_pointed_out(boss, path, model):
    model.objects.create(domain="mail.example")
    assert "add it again" not in boss.page(path)
    model.objects.create(domain="https")
    assert "Only names that end in .https" in boss.page(path)
