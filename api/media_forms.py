"""The parameters that make an attachment, or put it on a status."""

import re
from collections import defaultdict
from typing import Any

from django.http import QueryDict
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from core.errors import Refused
from core.ids import LARGEST_ID
from tweets.media.attaching import Choice
from tweets.media.details import Details
from tweets.media.models import MOST_ATTACHMENTS

_ATTRIBUTE = re.compile(r"media_attributes\[(\d{0,2})\]\[(id|description|focus)\]")


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=LARGEST_ID)


class Ids(serializers.ListField):
    """A form has no empty list, so apps send a blank."""

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([] if data in ("", [""]) else data)


class Described(serializers.Serializer[Any]):
    description = serializers.CharField(required=False, allow_blank=True, allow_null=True)
    focus = serializers.CharField(required=False, allow_blank=True, allow_null=True, max_length=60)


class MediaChanges(Described):
    thumbnail = serializers.FileField(required=False)


class NewMedia(MediaChanges):
    file = serializers.FileField()


class MediaAttributes(Described):
    id = _id()


class WithMedia(serializers.Serializer[Any]):
    media_ids = Ids(child=_id(), required=False)
    media_attributes = serializers.ListField(
        child=MediaAttributes(), required=False, max_length=MOST_ATTACHMENTS
    )


class DeletedStatus(serializers.Serializer[Any]):
    delete_media = serializers.BooleanField(default=False)


def details_in(given: dict[str, Any]) -> Details:
    return Details(given.get("description"), given.get("focus"))


def choices_in(request: Request, given: dict[str, Any]) -> list[Choice]:
    """Takes them out of what a `WithMedia` form gave."""
    attributes = given.pop("media_attributes", None) or _attributes_in_form(request)
    details = {one["id"]: details_in(one) for one in attributes}
    return [Choice(id, details.get(id, Details())) for id in given.pop("media_ids", details)]


def _attributes_in_form(request: Request) -> list[dict[str, Any]]:
    """A form spells them `media_attributes[0][id]`, or `media_attributes[][id]` in turn."""
    if not isinstance(request.data, QueryDict):
        return []
    groups: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for name, values in request.data.lists():
        if match := _ATTRIBUTE.fullmatch(name):
            if not match[1] and len(values) != len(request.data.getlist("media_attributes[][id]")):
                raise Refused(
                    _("Give each the same fields, or number them."), field="media_attributes"
                )
            for place, value in enumerate(values, int(match[1] or 0)):
                groups[place][match[2]] = value
    form = WithMedia(data={"media_attributes": list(groups.values())})
    if not form.is_valid():
        raise Refused(
            _("Give at most %(most)s, each with an id.") % {"most": MOST_ATTACHMENTS},
            field="media_attributes",
        )
    return list(form.validated_data["media_attributes"])
