from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import directory
from accounts.actions.renaming import change_username
from api import forms, shapes
from api.endpoint import Endpoint
from api.formats import validated
from core.paging import account_window


class DirectoryForm(forms.Offset):
    order = serializers.ChoiceField(directory.Order.values, default=directory.Order.ACTIVE)
    local = serializers.BooleanField(default=False)


class NewUsername(serializers.Serializer[Any]):
    username = serializers.CharField()


class Directory(Endpoint):
    scopes = {"GET": "read:accounts"}
    is_open = True

    def get(self, request: Request) -> HttpResponse:
        limit = account_window(request.query_params).limit
        asked = validated(request, DirectoryForm)
        found = directory.listed(viewer=self.viewer, limit=limit, **asked)
        return Response([shapes.account(account) for account in found])


class UpdateUsername(Endpoint):
    scopes = {"PATCH": "write:accounts"}

    def patch(self, request: Request) -> HttpResponse:
        change_username(account=self.account, **validated(request, NewUsername))
        return Response(shapes.own_account(self.account))
