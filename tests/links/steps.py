import re
from html import unescape


def hrefs(person, id):
    content = person.get(f"statuses/{id}")["content"]
    return [unescape(href) for href in re.findall(r'href="([^"]+)"', content)]


def block(boss, domain, reason=""):
    form = {"domain": domain, "reason": reason}
    assert boss.browser.post("/admin/links/blockeddomain/add/", form).status_code == 302


def hrefs_on_page(person, id):
    """Those of a tweet's links, and of its card, that go through this site."""
    return [
        unescape(href) for href in re.findall(r'href="(/l/[^"]+)"', person.page(f"/tweets/{id}"))
    ]
