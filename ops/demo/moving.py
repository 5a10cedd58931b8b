"""A small Twitter archive that the visitor has uploaded, waiting at its preview."""

import orjson
from django.core.files.base import ContentFile

from accounts.models import Account
from transfer import imports

ME = "7"
# Text, the tweet that it answers, and that tweet's author.
TWEETS = [
    ("Is this thing on?", None, None),
    ("Three books that I keep lending and never get back. A thread. #books", None, None),
    ("1. The one about the lighthouse. Four copies, so far.", "2", ME),
    ("2 &amp; 3. Both atlases. Who borrows an atlas?", "3", ME),
    ("RT @library: We close at five on Saturdays.", None, None),
    ("@library Even in August?", "900", "8"),
    ("Moving to a quieter place. You will find me under the oak.", None, None),
]


def bring_an_archive(visitor: Account) -> None:
    records = [
        {
            "tweet": {
                "id_str": str(number),
                "created_at": f"2019-11-{number + 10}T09:30:00Z",
                "full_text": text,
                "in_reply_to_status_id_str": parent,
                "in_reply_to_user_id_str": author,
            }
        }
        for number, (text, parent, author) in enumerate(TWEETS, 1)
    ]
    content = b"window.YTD.tweets.part0 = " + orjson.dumps(records)
    imports.upload_archive(account=visitor, file=ContentFile(content, "tweets.js"))
