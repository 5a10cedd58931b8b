from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, re_path
from django.views.decorators.csrf import csrf_exempt

from accounts import queries as account_queries
from accounts.actions import relations as actions
from api import about
from api.endpoint import Endpoint
from api.errors import refusal_response
from api.reference import openapi
from api.views import (
    accounts,
    apps,
    conversations,
    feeds,
    filters,
    instance,
    joining,
    links,
    lists,
    markers,
    media,
    members,
    notifications,
    polls,
    push,
    relations,
    reports,
    search,
    statuses,
    suggestions,
    timelines,
    top,
    trends,
)
from core.errors import NotFound
from notifications.queries import count_unread, count_unread_groups
from tweets import queries as tweet_queries
from tweets import shelves
from tweets.actions import editing, posting, reactions


def route(path: str, endpoint: type[Endpoint], scope: str = "", **arguments: Any) -> URLPattern:
    """Matches with or without a last slash, as apps send both. `scope` replaces the endpoint's."""
    pattern = path.replace(":id", "(?P<id>[^/]+)").replace(":tag", "(?P<tag>[^/]+)")
    scopes = dict.fromkeys(endpoint.scopes, scope) if scope else endpoint.scopes
    return re_path(rf"^{pattern}/?\Z", endpoint.as_view(scopes=scopes), arguments)


@csrf_exempt
def no_such_endpoint(request: HttpRequest) -> HttpResponse:
    return refusal_response(NotFound("There is no such endpoint"))


Change, React = relations.ChangeRelation, statuses.React

urlpatterns = [
    route("v1/timelines/home", timelines.Home),
    route("v1/timelines/top", top.Top),
    route("v1/timelines/public", timelines.Open),
    route("v1/timelines/tag/:tag", timelines.Open),
    route("v1/timelines/list/:id", lists.Timeline),
    route("v1/lists", lists.Lists),
    route("v1/lists/:id", lists.OneList),
    route("v1/lists/:id/accounts", lists.Members),
    route("v1/accounts/:id/lists", lists.ListsHolding),
    route("v1/reports", reports.Reports),
    route("v1/notices", reports.Notices),
    route("v1/notices/:id/appeal", reports.Appeals),
    route("v1/links", links.Links),
    route("v1/links/:id", links.OneLink),
    route("v1/feeds", feeds.Feeds),
    route("v1/feeds/import", feeds.Import),
    route("v1/feeds/:id", feeds.OneFeed),
    route("v1/markers", markers.Markers),
    route("v1/statuses", statuses.Statuses),
    route("v1/threads", statuses.NewThread),
    route("v1/statuses/:id", statuses.OneStatus),
    route("v1/statuses/:id/context", statuses.Context),
    route("v1/statuses/:id/favourite", React, action=reactions.like),
    route("v1/statuses/:id/unfavourite", React, action=reactions.unlike),
    route("v1/statuses/:id/reblog", statuses.Reblog),
    route("v1/statuses/:id/unreblog", React, "write:statuses", action=posting.undo_retweet),
    route("v1/statuses/:id/history", statuses.History),
    route("v1/statuses/:id/source", statuses.Source),
    route("v1/statuses/:id/quotes", statuses.Quotes),
    route("v1/statuses/:id/bookmark", React, "write:bookmarks", action=reactions.bookmark),
    route("v1/statuses/:id/unbookmark", React, "write:bookmarks", action=reactions.unbookmark),
    route("v1/statuses/:id/mute", React, "write:mutes", action=reactions.mute_conversation),
    route("v1/statuses/:id/unmute", React, "write:mutes", action=reactions.unmute_conversation),
    route("v1/statuses/:id/pin", React, "write:accounts", action=editing.pin),
    route("v1/statuses/:id/unpin", React, "write:accounts", action=editing.unpin),
    route("v1/polls/:id", polls.OnePoll),
    route("v1/polls/:id/votes", polls.Votes),
    route("v1/bookmarks", statuses.OwnShelf, query=shelves.bookmarks),
    route("v1/favourites", statuses.OwnShelf, "read:favourites", query=shelves.likes),
    route("v1/conversations", conversations.Inbox),
    route("v1/conversations/:id", conversations.OneConversation),
    route("v1/conversations/:id/read", conversations.MarkConversation, is_unread=False),
    route("v1/conversations/:id/unread", conversations.MarkConversation, is_unread=True),
    route("v1/statuses/:id/share", statuses.Share),
    route("v1/statuses/:id/favourited_by", statuses.Reactors, query=tweet_queries.likers),
    route("v1/statuses/:id/reblogged_by", statuses.Reactors, query=tweet_queries.retweeters),
    route("v2/media", media.NewMedia),
    route("v1/media", media.NewMedia, waits=True),
    route("v1/media/:id", media.OneMedia),
    route("v1/accounts/verify_credentials", accounts.VerifyCredentials),
    route("v1/accounts/update_credentials", accounts.UpdateCredentials),
    route("v1/accounts/update_username", members.UpdateUsername),
    route("v1/accounts", joining.Accounts),
    route("v1/accounts/search", search.AccountSearch),
    route("v1/accounts/familiar_followers", search.FamiliarFollowers),
    route("v1/accounts/lookup", accounts.Lookup),
    route("v1/accounts/relationships", relations.Relationships),
    route("v1/accounts/:id", accounts.OneAccount),
    route("v1/accounts/:id/statuses", accounts.AccountStatuses),
    route("v1/accounts/:id/followers", accounts.Follows, query=account_queries.followers),
    route("v1/accounts/:id/following", accounts.Follows, query=account_queries.following),
    route("v1/accounts/:id/follow", Change, action=actions.follow),
    route("v1/accounts/:id/unfollow", Change, action=actions.unfollow),
    route("v1/accounts/:id/remove_from_followers", Change, action=actions.remove_follower),
    route("v1/accounts/:id/mute", Change, "write:mutes", action=actions.mute),
    route("v1/accounts/:id/unmute", Change, "write:mutes", action=actions.unmute),
    route("v1/accounts/:id/block", Change, "write:blocks", action=actions.block),
    route("v1/accounts/:id/unblock", Change, "write:blocks", action=actions.unblock),
    route("v1/follow_requests", relations.OwnList, query=account_queries.follow_requests),
    route("v1/follow_requests/:id/authorize", Change, action=actions.accept_request),
    route("v1/follow_requests/:id/reject", Change, action=actions.reject_request),
    route("v1/mutes", relations.Mutes),
    route("v1/blocks", relations.OwnList, "read:blocks", query=account_queries.blocked),
    route("v1/directory", members.Directory),
    route("v1/filters", filters.Phrases),
    route("v1/filters/:id", filters.OnePhrase),
    route("v2/filters", filters.Filters),
    route("v2/filters/keywords/:id", filters.OneKeyword),
    route("v2/filters/statuses/:id", filters.OneStatus),
    route("v2/filters/:id", filters.OneFilter),
    route("v2/filters/:id/keywords", filters.Keywords),
    route("v2/filters/:id/statuses", filters.Statuses),
    route("v1/trends", trends.Tags),
    route("v1/trends/tags", trends.Tags),
    route("v1/trends/links", trends.Links),
    route("v1/trends/statuses", trends.Statuses),
    route("v1/trends/events", trends.Events),
    route("v2/suggestions", suggestions.Suggestions),
    route("v1/suggestions", suggestions.SuggestedAccounts),
    route("v1/suggestions/:id", suggestions.Dismiss),
    route("v1/notifications", notifications.Notifications),
    route("v1/notifications/clear", notifications.Clear),
    route("v1/notifications/unread_count", notifications.UnreadCount, query=count_unread),
    route("v1/notifications/requests", instance.NoneOfMine, "read:notifications"),
    route("v2/notifications/policy", instance.NotificationPolicy),
    route("v1/notifications/:id", notifications.OneNotification),
    route("v1/notifications/:id/dismiss", notifications.Dismiss),
    route("v2/notifications", notifications.Groups),
    route("v2/notifications/clear", notifications.Clear),
    route("v2/notifications/unread_count", notifications.UnreadCount, query=count_unread_groups),
    route("v2/notifications/:id", notifications.OneGroup),
    route("v2/notifications/:id/accounts", notifications.GroupAccounts),
    route("v2/notifications/:id/dismiss", notifications.DismissGroup),
    route("v1/push/subscription", push.Subscription),
    route("v2/search", search.Search),
    route("v1/apps", apps.NewApp),
    route("v1/apps/verify_credentials", apps.VerifyApp),
    route(r"openapi\.json", instance.About, shape=openapi.document),
    route("v1/preferences", instance.Preferences),
    route("v1/instance", instance.About, shape=about.instance_v1),
    route("v2/instance", instance.About, shape=about.instance_v2),
    route("v1/instance/rules", instance.About, shape=about.rules),
    route("v1/instance/extended_description", instance.About, shape=about.description),
    route("v1/instance/privacy_policy", instance.About, shape=about.privacy_policy),
    route("v1/instance/peers", instance.NoneHere),
    route("v1/custom_emojis", instance.NoneHere),
    route("v1/accounts/:id/featured_tags", instance.NoneFeatured),
    route("v1/announcements", instance.NoneOfMine),
    route("v1/featured_tags", instance.NoneOfMine, "read:accounts"),
    route("v1/endorsements", instance.NoneOfMine, "read:accounts"),
    route("v1/followed_tags", instance.NoneOfMine, "read:follows"),
    route("v1/domain_blocks", instance.NoneOfMine, "read:blocks"),
    route("v1/scheduled_statuses", instance.NoneOfMine, "read:statuses"),
    re_path("", no_such_endpoint),
]
