import re

from tests.media.samples import post_photo
from tests.media.test_links import answers, let_pass, urls_of  # noqa: F401
from tests.people import set_site


def test_a_public_tweets_urls_expire_while_the_site_is_members_only(ana, ben, let_pass):  # noqa: F811
    id = post_photo(ana)["id"]
    retweet = ben.retweet(id)

    def urls():
        on_the_page = re.findall(r'"(/media/\d[^"]+)"', ben.page(f"/@ana/{id}"))
        in_a_retweet = urls_of(ben.get(f"statuses/{retweet}")["reblog"])
        return [*urls_of(ben.get(f"statuses/{id}")), *in_a_retweet, *on_the_page]

    lasting = urls()
    set_site(members_only=True)
    for_members = urls()
    assert (answers(lasting), answers(for_members)) == ({404}, {200})
    let_pass(37 * 3600)
    assert answers(for_members) == {404}
    set_site(members_only=False)
    assert (urls(), answers(lasting)) == (lasting, {200})
