from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.markers import Marker, Timeline, set_marker
from api import forms, shapes
from api.endpoint import Endpoint
from api.formats import validated
from notifications.actions import mark_read


class Position(serializers.Serializer[Any]):
    last_read_id = forms.Id()


class Positions(serializers.Serializer[Any]):
    home = Position(required=False)
    notifications = Position(required=False)


def _by_timeline(markers: Iterable[Marker]) -> dict[str, Any]:
    return {
        marker.timeline: {
            "last_read_id": str(marker.last_read_id),
            "version": marker.version,
            "updated_at": shapes.timestamp(marker.updated_at),
        }
        for marker in markers
    }


class Markers(Endpoint):
    scopes = {"GET": "read:statuses", "POST": "write:statuses"}

    def get(self, request: Request) -> HttpResponse:
        query = request.query_params
        asked = set(query.getlist("timeline[]") + query.getlist("timeline")) & set(Timeline.values)
        return Response(
            _by_timeline(Marker.objects.filter(account=self.account, timeline__in=asked))
        )

    def post(self, request: Request) -> HttpResponse:
        markers = [
            mark_read(account=self.account, up_to_id=position["last_read_id"])
            if timeline == Timeline.NOTIFICATIONS
            else set_marker(account=self.account, timeline=timeline, **position)
            for timeline, position in validated(request, Positions).items()
        ]
        return Response(_by_timeline(markers))
