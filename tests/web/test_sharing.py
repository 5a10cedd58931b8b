"""What the site says to other programs, and times in the reader's zone."""

import html
import re
from datetime import UTC, datetime

import pytest

from core.ids import first_id_at
from core.models import Site
from tweets.models import Tweet


def unfurled(person, path):
    page = person.browser.get(path, follow=True).text
    tags = re.findall(r'<meta property="og:(\w+)" content="([^"]*)">', page)
    return {name: html.unescape(value) for name, value in tags}


def test_a_tweet_and_a_profile_unfurl_and_their_text_stays_text(ana, nobody, settings):
    id = ana.tweet('"><script>alert(1)</script> & more')
    tags = unfurled(nobody, f"/@ana/{id}")
    assert tags["description"] == '"><script>alert(1)</script> & more'
    assert (tags["title"], tags["url"]) == ("ana (@ana)", f"{settings.SITE_URL}/@ana/{id}")
    assert tags["image"] == f"{settings.SITE_URL}/static/images/icon-512.png"
    assert unfurled(nobody, "/@ana")["type"] == "profile"


def test_nothing_unfurls_that_a_stranger_may_not_see_at_once(ana, nobody):
    warned = ana.tweet("the ending", spoiler_text="Spoilers")
    assert unfurled(nobody, f"/@ana/{warned}")["description"] == "Spoilers"
    private = ana.tweet("a secret", visibility="private")
    assert unfurled(ana, f"/@ana/{private}") == {}
    assert unfurled(nobody, f"/@ana/{private}")["type"] == "website"
    Site.objects.update_or_create(pk=1, defaults={"members_only": True})
    assert unfurled(nobody, f"/@ana/{warned}")["type"] == "website"


@pytest.mark.parametrize(
    ("zone", "exact", "day"),
    [
        ("Asia/Tokyo", "2 March 2020, 08:30 JST", "2 Mar 2020"),
        ("America/Lima", "1 March 2020, 18:30 -05", "1 Mar 2020"),
        ("../../etc/passwd", "1 March 2020, 23:30 UTC", "1 Mar 2020"),
    ],
)
def test_times_are_in_the_readers_zone_even_on_a_cached_card(ana, nobody, ben, zone, exact, day):
    id = first_id_at(datetime(2020, 3, 1, 23, 30, tzinfo=UTC))
    tweet = Tweet.objects.get(pk=ana.tweet())
    tweet.pk = tweet.conversation_id = id
    tweet.save(force_insert=True)
    ben.browser.cookies["zone"] = "Pacific/Auckland"
    ben.browser.get(f"/@ana/{id}")
    nobody.browser.cookies["zone"] = zone
    page = nobody.browser.get(f"/@ana/{id}").text
    assert f">{exact}</time>" in page
    assert f">{day}</time>" in page


def test_completion_offers_nobody_across_a_block_and_no_private_hashtag(ana, ben, cy):
    ben.tweet("#garden")
    ben.tweet("#gala", visibility="private")
    ben.relate("block", cy)

    def offered(person, word):
        page = person.browser.get("/compose/complete", {"q": word}).text
        return re.findall(r'data-word="([^"]+)"', page)

    assert (offered(ana, "@b"), offered(cy, "@b")) == (["@ben"], [])
    assert (offered(ana, "#ga"), offered(ana, "@"), offered(ana, "")) == (["#garden"], [], [])
