from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from api import conversations
from api.endpoint import Endpoint, id_in_path, paged_response
from api.formats import json_response
from core.paging import tweet_window
from tweets import chats


class Inbox(Endpoint):
    scopes = {"GET": "read:statuses"}

    def get(self, request: Request) -> HttpResponse:
        page = chats.inbox(account=self.account, window=tweet_window(request.query_params))
        return paged_response(request, page, b"[%b]" % b",".join(conversations.each(page.items)))


class OneConversation(Endpoint):
    scopes = {"DELETE": "write:conversations"}

    def delete(self, request: Request, id: str) -> HttpResponse:
        chats.remove(account=self.account, id=id_in_path(id))
        return Response({})


class MarkConversation(Endpoint):
    scopes = {"POST": "write:conversations"}

    def post(self, request: Request, id: str, is_unread: bool) -> HttpResponse:
        chats.set_unread(account=self.account, id=id_in_path(id), is_unread=is_unread)
        summary = chats.get_summary(account=self.account, id=id_in_path(id))
        return json_response(conversations.each([summary])[0])
