"""Mastodon's MediaAttachment, and the parameters that make one or put it on a status."""

import re
from collections import defaultdict
from typing import Any

from django.conf import settings
from django.http import QueryDict
from rest_framework import serializers
from rest_framework.request import Request

from api.forms import Id
from core.errors import Refused
from tweets.media.attaching import Choice
from tweets.media.details import Details
from tweets.media.links import links_to
from tweets.media.models import MOST_ATTACHMENTS, Attachment, Item
from tweets.models import Tweet

_ATTRIBUTE = re.compile(r"media_attributes\[(\d{0,2})\]\[(id|description|focus)\]")


class Described(serializers.Serializer[Any]):
    description = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    focus = serializers.CharField(required=False, allow_blank=True, allow_null=True, max_length=60)


class MediaChanges(Described):
    thumbnail = serializers.FileField(required=False)


class NewMedia(MediaChanges):
    file = serializers.FileField()


class MediaAttributes(Described):
    id = Id()


class WithMedia(serializers.Serializer[Any]):
    media_ids = serializers.ListField(child=Id(required=False), required=False)
    media_attributes = serializers.ListField(
        child=MediaAttributes(), required=False, max_length=MOST_ATTACHMENTS
    )


def details_in(given: dict[str, Any]) -> Details:
    return Details(given.get("description"), given.get("focus"))


def choices_in(request: Request, given: dict[str, Any]) -> list[Choice]:
    """`given` is from a `WithMedia` form."""
    attributes = given.get("media_attributes") or _attributes_in_form(request)
    details = {one["id"]: details_in(one) for one in attributes}
    return [Choice(id, details.get(id, Details())) for id in given.get("media_ids", details)]


def _attributes_in_form(request: Request) -> list[dict[str, Any]]:
    """A form spells them `media_attributes[0][id]`, or `media_attributes[][id]` in turn."""
    if not isinstance(request.data, QueryDict):
        return []
    groups: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for name, values in request.data.lists():
        if match := _ATTRIBUTE.fullmatch(name):
            if not match[1] and len(values) != len(request.data.getlist("media_attributes[][id]")):
                raise Refused(
                    "Give each the same fields, or number them.", field="media_attributes"
                )
            for place, value in enumerate(values, int(match[1] or 0)):
                groups[place][match[2]] = value
    form = WithMedia(data={"media_attributes": list(groups.values())})
    if not form.is_valid():
        raise Refused(
            f"Give at most {MOST_ATTACHMENTS}, each with an id.", field="media_attributes"
        )
    return list(form.validated_data["media_attributes"])


def attachments(stored: list[dict[str, Any]], tweet: Tweet) -> list[dict[str, Any]]:
    """`stored` is the `media` of the tweet, or of one of its versions."""
    return [_shape(item, tweet) for item in Item.all_in(stored)]


def loose(attachment: Attachment) -> dict[str, Any]:
    return _shape(attachment.item, None) | ({} if attachment.is_ready else {"url": None})


def _shape(item: Item, tweet: Tweet | None) -> dict[str, Any]:
    links = links_to(item, tweet)
    length = {} if item.duration is None else {"duration": item.duration}
    return {
        "id": str(item.id),
        "type": item.kind,
        "url": settings.SITE_URL + links.full,
        "preview_url": settings.SITE_URL + links.preview,
        "remote_url": None,
        "preview_remote_url": None,
        "text_url": None,
        "meta": {
            "original": _size(item.width, item.height) | length,
            "small": _size(item.preview_width, item.preview_height),
            "focus": {"x": float(item.focus_x), "y": float(item.focus_y)},
        },
        "description": item.description or None,
        "blurhash": item.blurhash,
    }


def _size(width: int, height: int) -> dict[str, Any]:
    return {"width": width, "height": height, "size": f"{width}x{height}", "aspect": width / height}
