from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.muted_words import actions, queries
from accounts.muted_words.actions import WordChange
from api import filters
from api.endpoint import Endpoint, id_in_path
from api.formats import validated
from tweets.queries import get_card

OF_A_LIST = {"GET": "read:filters", "POST": "write:filters"}
OF_ONE = {"GET": "read:filters"} | dict.fromkeys(("PUT", "PATCH", "DELETE"), "write:filters")


class Filters(Endpoint):
    scopes = OF_A_LIST

    def get(self, request: Request) -> HttpResponse:
        return Response([filters.filter(one) for one in queries.filters(self.account)])

    def post(self, request: Request) -> HttpResponse:
        changes, words = filters.read_filter(request)
        made = actions.save_filter(account=self.account, changes=changes, words=words)
        return Response(filters.filter(made))


class OneFilter(Endpoint):
    scopes = OF_ONE

    def get(self, request: Request, id: str) -> HttpResponse:
        return Response(filters.filter(queries.get_filter(account=self.account, id=id_in_path(id))))

    def put(self, request: Request, id: str) -> HttpResponse:
        changes, words = filters.read_filter(request)
        saved = actions.save_filter(
            account=self.account, id=id_in_path(id), changes=changes, words=words
        )
        return Response(filters.filter(saved))

    patch = put

    def delete(self, request: Request, id: str) -> HttpResponse:
        actions.delete_filter(account=self.account, id=id_in_path(id))
        return Response({})


class Keywords(Endpoint):
    scopes = OF_A_LIST

    def get(self, request: Request, id: str) -> HttpResponse:
        found = queries.get_filter(account=self.account, id=id_in_path(id))
        return Response([filters.keyword(word) for word in found.words.all()])

    def post(self, request: Request, id: str) -> HttpResponse:
        word = WordChange(**validated(request, filters.Keyword))
        made = actions.add_word(account=self.account, filter_id=id_in_path(id), word=word)
        return Response(filters.keyword(made))


class OneKeyword(Endpoint):
    scopes = OF_ONE

    def get(self, request: Request, id: str) -> HttpResponse:
        return Response(filters.keyword(queries.get_word(account=self.account, id=id_in_path(id))))

    def put(self, request: Request, id: str) -> HttpResponse:
        word = WordChange(**validated(request, filters.Keyword))
        saved = actions.change_word(account=self.account, id=id_in_path(id), word=word)
        return Response(filters.keyword(saved))

    patch = put

    def delete(self, request: Request, id: str) -> HttpResponse:
        actions.remove_word(account=self.account, id=id_in_path(id))
        return Response({})


class Statuses(Endpoint):
    scopes = OF_A_LIST

    def get(self, request: Request, id: str) -> HttpResponse:
        found = queries.get_filter(account=self.account, id=id_in_path(id))
        return Response([filters.status(tweet) for tweet in found.tweets.all()])

    def post(self, request: Request, id: str) -> HttpResponse:
        asked = validated(request, filters.StatusInFilter)["status_id"]
        card = get_card(viewer=self.account, id=asked)
        made = actions.add_tweet(
            account=self.account, filter_id=id_in_path(id), tweet_id=card.shown_id
        )
        return Response(filters.status(made))


class OneStatus(Endpoint):
    scopes = {"GET": "read:filters", "DELETE": "write:filters"}

    def get(self, request: Request, id: str) -> HttpResponse:
        return Response(filters.status(queries.get_tweet(account=self.account, id=id_in_path(id))))

    def delete(self, request: Request, id: str) -> HttpResponse:
        actions.remove_tweet(account=self.account, id=id_in_path(id))
        return Response({})


class Phrases(Endpoint):
    """The first version of filters, in which each is one keyword."""

    scopes = OF_A_LIST

    def get(self, request: Request) -> HttpResponse:
        return Response([filters.phrase(word) for word in queries.words(self.account)])

    def post(self, request: Request) -> HttpResponse:
        changes, word = filters.read_phrase(request)
        text = actions.checked(word.text or "", field="phrase")
        made = actions.save_filter(
            account=self.account,
            changes=changes | {"title": text},
            words=[WordChange(text, bool(word.whole_word))],
        )
        return Response(filters.phrase(made.words.get()))


class OnePhrase(OneKeyword):
    def get(self, request: Request, id: str) -> HttpResponse:
        return Response(filters.phrase(queries.get_word(account=self.account, id=id_in_path(id))))

    def put(self, request: Request, id: str) -> HttpResponse:
        changes, word = filters.read_phrase(request)
        if word.text is not None:
            actions.checked(word.text, field="phrase")
        saved = actions.change_word(
            account=self.account, id=id_in_path(id), word=word, changes=changes
        )
        return Response(filters.phrase(saved))

    patch = put
