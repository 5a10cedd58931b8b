"""The shapes of requests about promotions. The rules for their values are in `promotions.terms`."""

from typing import Any

from rest_framework import serializers

from api.forms import Id, Language
from promotions.terms import MOST_KEYWORDS, MOST_SEEDS
from promotions.tickets import LONGEST_TICKET


class Ticket(serializers.Serializer[Any]):
    ticket = serializers.CharField(max_length=LONGEST_TICKET)


class Targeting(serializers.Serializer[Any]):
    targeting = serializers.BooleanField()


class Audience(serializers.Serializer[Any]):
    keywords = serializers.ListField(
        child=serializers.CharField(allow_blank=True), max_length=MOST_KEYWORDS, required=False
    )
    language = Language()
    like_followers_of = serializers.ListField(
        source="seed_ids", child=Id(), max_length=MOST_SEEDS, required=False
    )


class NewCampaign(Audience):
    status_id = Id()
    starts_on = serializers.DateField(required=False)
    ends_on = serializers.DateField()
    budget = serializers.IntegerField()
    daily_cap = serializers.IntegerField()
    bid = serializers.IntegerField()


class EditedCampaign(Audience):
    starts_on = serializers.DateField(required=False)
    ends_on = serializers.DateField(required=False)
    budget = serializers.IntegerField(required=False)
    daily_cap = serializers.IntegerField(required=False)
    bid = serializers.IntegerField(required=False)
