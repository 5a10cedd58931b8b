"""Steps for tests of the Top feed."""

from io import StringIO

from django.core.management import call_command

from tests.factories import PastTweetFactory


def backdate(author, *, hours, text="hello"):
    return str(PastTweetFactory(author=author.account, text=text, seconds_ago=hours * 3600).pk)


def top(reader, **query):
    return reader.ids("timelines/top", **query)


def rankings(reader):
    return {status["id"]: status["ranking"] for status in reader.get("timelines/top", limit=40)}


def run_task(name):
    call_command("run_task", name, stdout=StringIO())
