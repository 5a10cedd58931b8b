from django.urls import path, register_converter

from accounts import queries as account_queries
from accounts.directory import Order
from accounts.usernames import LONGEST_USERNAME
from core.ids import parse_id
from transfer.csvs.kinds import FORMATS
from tweets import queries as tweet_queries
from web.views import (
    apps,
    campaigns,
    compose,
    deleting,
    developers,
    directory,
    explore,
    exporting,
    feeds,
    home,
    importing,
    links,
    lists,
    media,
    messages,
    muted_words,
    notices,
    notifications,
    people,
    position,
    promoted,
    ranking,
    reports,
    search,
    settings,
    shelves,
    site,
    suggestions,
    timelines,
    tweet_menu,
    tweets,
)


class Username:
    regex = f"[A-Za-z0-9_]{{1,{LONGEST_USERNAME}}}"

    def to_python(self, value: str) -> str:
        return value

    def to_url(self, value: str) -> str:
        return value


class Id:
    regex = "[0-9]+"

    def to_python(self, value: str) -> int:
        if (id := parse_id(value)) is None:
            raise ValueError(value)
        return id

    def to_url(self, value: int) -> str:
        return str(value)


register_converter(Username, "name")
register_converter(Id, "id")

urlpatterns = [
    path("home", home.home, name="home"),
    path("home/top", home.home, {"tab": "top"}),
    path("home/latest", home.home, {"tab": "latest"}),
    path("home/seen", ranking.note_seen),
    path("home/position", position.save),
    path("search", search.search),
    path("lists", lists.index),
    path("lists/<id:id>", lists.timeline),
    path("lists/<id:id>/members", lists.members),
    path("lists/<id:id>/remove", lists.remove_member),
    path("lists/<id:id>/edit", lists.edit),
    path("lists/<id:id>/delete", lists.delete),
    path("@<name:username>/lists", lists.choose),
    path("", site.landing, name="landing"),
    path("public", timelines.public),
    path("l/out", links.through),
    path("l/<str:code>", links.follow),
    path("links", links.index),
    path("links/<id:id>/delete", links.delete),
    path("tweets/<id:id>/link", links.to_tweet),
    path("promotions", campaigns.index),
    path("promotions/ledger", campaigns.ledger_page),
    path("promotions/new", campaigns.choose_tweet),
    path("promotions/<id:id>", campaigns.detail),
    path("promotions/<id:id>/edit", campaigns.edit),
    path("promotions/<id:id>/change", campaigns.change),
    path("promotions/<id:id>/open", promoted.open_link),
    path("promotions/<id:id>/why", promoted.why),
    path("promotions/<id:id>/hide", promoted.hide),
    path("tweets/<id:id>/promote", campaigns.create),
    path("settings/promotions", promoted.targeting),
    path("feeds", feeds.index),
    path("feeds/import", feeds.import_opml),
    path("feeds/<id:id>/unfollow", feeds.unfollow),
    path("@<name:username>.rss", feeds.of_profile),
    path("tags/<str:tag>.rss", feeds.of_hashtag),
    path("tags/<str:tag>", timelines.hashtag),
    path("compose", compose.compose),
    path("compose/media", media.upload),
    path("compose/media/<id:id>", media.tile),
    path("media/<id:id>/<id:expires>/<str:signature>/<str:name>", media.file),
    path("compose/complete", search.complete),
    path("compose/length", compose.length),
    path("tweets/<id:id>", tweets.thread, {"username": ""}),
    path("tweets/<id:id>/like", tweets.like),
    path("tweets/<id:id>/retweet", tweets.retweet),
    path("tweets/<id:id>/share", tweets.share),
    path("tweets/<id:id>/delete", tweets.delete),
    path("tweets/<id:id>/edit", compose.edit),
    path("tweets/<id:id>/vote", tweets.vote),
    path("tweets/<id:id>/card", tweets.card_alone),
    path("tweets/<id:id>/menu", tweet_menu.menu),
    path("tweets/<id:id>/change", tweet_menu.change),
    path("tweets/<id:id>/why", ranking.why),
    path("tweets/<id:id>/click", ranking.note_click),
    path("@<name:username>", timelines.profile, {"tab": "tweets"}),
    path("@<name:username>/with_replies", timelines.profile, {"tab": "replies"}),
    path("@<name:username>/media", timelines.profile, {"tab": "media"}),
    path("@<name:username>/followers", people.follows, {"query": account_queries.followers}),
    path("@<name:username>/following", people.follows, {"query": account_queries.following}),
    path("@<name:username>/relation", people.change_relation),
    path("@<name:username>/similar", suggestions.similar),
    path("@<name:username>/dismiss", suggestions.dismiss),
    path("@<name:username>/prefer", ranking.prefer),
    path("@<name:username>/<id:id>", tweets.thread),
    path("@<name:username>/<id:id>/likes", people.reactors, {"query": tweet_queries.likers}),
    path("@<name:username>/<id:id>/retweets", people.reactors, {"query": tweet_queries.retweeters}),
    path("@<name:username>/<id:id>/quotes", shelves.quotes),
    path("@<name:username>/<id:id>/history", tweets.history),
    path("tweets/<id:id>/report", reports.of_tweet),
    path("@<name:username>/report", reports.of_account),
    path("notices", notices.every),
    path("notices/<id:id>/appeal", notices.appeal),
    path("suspended", notices.suspended),
    path("bookmarks", shelves.bookmarks),
    path("likes", shelves.likes),
    path("messages", messages.inbox),
    path("messages/<id:id>", messages.chat),
    path("messages/<id:id>/remove", messages.remove),
    path("explore", explore.trending),
    path("explore/rising", explore.rising),
    path("explore/events/<id:id>", explore.event),
    path("suggestions", suggestions.who_to_follow),
    path("directory", directory.members, {"order": Order.ACTIVE}),
    path("directory/new", directory.members, {"order": Order.NEW}),
    path("requests", people.own_list, {"query": account_queries.follow_requests}),
    path("settings", settings.profile),
    path("settings/username", settings.username),
    path("settings/words", muted_words.every),
    path("settings/words/new", muted_words.edit),
    path("settings/words/<id:id>", muted_words.edit),
    path("settings/words/<id:id>/delete", muted_words.delete),
    path("settings/top", ranking.settings),
    path("settings/muted", people.own_list, {"query": account_queries.muted}),
    path("settings/blocked", people.own_list, {"query": account_queries.blocked}),
    path("settings/import", importing.index),
    path("settings/import/archive", importing.upload_archive),
    path("settings/import/<id:id>", importing.one),
    path("settings/import/<id:id>/undo", importing.undo),
    path("settings/import/<id:id>/discard", importing.discard),
    path("settings/import/<id:id>/report.csv", importing.report),
    path("settings/export", exporting.index),
    *(path(f"settings/export/{k}.csv", exporting.csv_file, {"kind": k}) for k in FORMATS),
    path("settings/export/feeds.opml", exporting.feeds),
    path("settings/export/archive", exporting.archive, name="export_archive"),
    path("media/exports/<id:id>", exporting.archive_file),
    path("settings/delete", deleting.delete),
    path("more", site.more),
    path("notifications", notifications.notifications, {"tab": "all"}),
    path("notifications/mentions", notifications.notifications, {"tab": "mentions"}),
    path("notifications/unread", notifications.unread),
    path("notifications/clear", notifications.clear),
    path("notifications/worker.js", notifications.push_worker),
    path("settings/notifications", notifications.settings),
    path("settings/push", notifications.switch_push),
    path("unsubscribe/<str:code>", notifications.unsubscribe),
    path("settings/apps", apps.signed_in),
    path("settings/apps/<id:id>/revoke", apps.revoke),
    path("oauth/authorize", apps.authorize),
    path("oauth/authorize/", apps.authorize),
    path("developers", developers.reference),
    path("keys", site.keys),
    path("words.js", site.words),
    path("manifest.webmanifest", site.manifest),
    path("about", site.about),
    path("privacy", site.privacy),
    path("invite/<slug:code>", site.invite),
    path("favicon.ico", site.favicon),
]
