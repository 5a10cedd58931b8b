"""What each timeline holds, as SQL on top of Rule 1, with the names of `tweets.visibility`."""

from tweets.visibility import IS_LISTED, blocks, follows, mutes

# A retweet has no text of its own, so it mentions whom its original does.
_MENTIONED = "coalesce(original.mentioned_ids, tweet.mentioned_ids)"

_MENTIONS_THE_UNWANTED = f"""{_MENTIONED} <> '{{}}'
    AND ({mutes(f"ANY({_MENTIONED})")} OR {blocks(f"ANY({_MENTIONED})")})"""

# Rule 2: the home timeline.
HOME = f"""CASE
    WHEN tweet.visibility = 'direct' THEN false
    WHEN tweet.retweet_of_id IS NOT NULL AND {mutes("original.author_id")} THEN false
    WHEN tweet.author_id = viewer.id THEN true
    WHEN NOT CASE WHEN tweet.retweet_of_id IS NULL THEN {follows("tweet.author_id")}
        ELSE {follows("tweet.author_id AND show_retweets")} END THEN false
    WHEN {mutes("tweet.author_id")} THEN false
    WHEN {_MENTIONS_THE_UNWANTED} THEN false
    WHEN tweet.reply_to_id IS NULL THEN true
    WHEN tweet.reply_to_account_id IN (tweet.author_id, viewer.id) THEN true
    ELSE {follows("tweet.reply_to_account_id")} AND NOT {mutes("tweet.reply_to_account_id")}
END"""


def in_list(list_id: str) -> str:
    """A list's timeline. The viewer must be its owner."""

    def is_member(account: str) -> str:
        return f"""(SELECT true FROM accounts_listmember
            WHERE list_id = {list_id} AND account_id = {account}) IS NOT NULL"""

    answered = "tweet.reply_to_account_id"
    return f"""CASE
    WHEN tweet.visibility = 'direct' OR NOT {is_member("tweet.author_id")} THEN false
    WHEN {mutes("tweet.author_id")} THEN false
    WHEN tweet.retweet_of_id IS NOT NULL AND ({mutes("original.author_id")}
        OR {follows("tweet.author_id AND NOT show_retweets")}) THEN false
    WHEN tweet.author_id <> viewer.id AND {_MENTIONS_THE_UNWANTED} THEN false
    WHEN tweet.reply_to_id IS NULL OR {answered} IN (tweet.author_id, viewer.id) THEN true
    WHEN {mutes(answered)} OR {blocks(answered)} THEN false
    ELSE CASE (SELECT replies_policy FROM accounts_list WHERE id = {list_id})
        WHEN 'followed' THEN {is_member(answered)} OR {follows(answered)}
        WHEN 'list' THEN {is_member(answered)}
        ELSE false END
END"""


# A thread of one's own is not a conversation with others, and stays where replies are left out.
NOT_A_REPLY = "(tweet.reply_to_id IS NULL OR tweet.reply_to_account_id = tweet.author_id)"
NOT_A_RETWEET = "tweet.retweet_of_id IS NULL"

HASHTAG = f"{IS_LISTED} AND NOT {mutes('tweet.author_id')}"
PUBLIC = f"{HASHTAG} AND {NOT_A_RETWEET} AND {NOT_A_REPLY}"

# The Top feed also holds replies' originals, and strangers' tweets that followees liked.
ORIGINAL = f"""tweet.visibility <> 'direct' AND NOT {mutes("tweet.author_id")}
    AND (tweet.author_id = viewer.id OR NOT ({_MENTIONS_THE_UNWANTED}))"""

# To follow `FROM`. It starts from the reader's follows where the likes are too many to go through.
FOLLOWEES_WHO_LIKED = f"""(
        (SELECT account_id FROM tweets_like WHERE tweet_id = tweet.id AND tweet.likes_count < 500)
        UNION ALL
        SELECT followee_id FROM accounts_follow, LATERAL (
            SELECT FROM tweets_like WHERE account_id = followee_id AND tweet_id = tweet.id LIMIT 1
        ) theirs
        WHERE follower_id = viewer.id AND tweet.likes_count >= 500
    ) liked JOIN accounts_account liker ON liker.id = liked.account_id
    WHERE {follows("liker.id")} AND NOT {mutes("liker.id")} AND liker.suspended_at IS NULL"""

LIKED = f"""{IS_LISTED} AND {NOT_A_RETWEET} AND tweet.reply_to_id IS NULL AND {ORIGINAL}
    AND tweet.author_id <> viewer.id AND NOT {follows("tweet.author_id")}
    AND (SELECT true FROM {FOLLOWEES_WHO_LIKED} LIMIT 1)"""
