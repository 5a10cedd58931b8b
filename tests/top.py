"""Steps for tests of the Top feed."""

from datetime import timedelta
from io import StringIO

from django.core.management import call_command
from django.utils import timezone

from core.ids import first_id_at
from tweets.actions.backdating import BackdatedIds, add_backdated
from tweets.models import Tweet


def backdate(author, *, hours, text="hello"):
    first = first_id_at(timezone.now() - timedelta(hours=hours))
    id = BackdatedIds([first]).take(first)
    fields = {"author": author.account, "text": text, "visibility": "public"}
    add_backdated([Tweet(id=id, conversation_id=id, **fields)])
    return str(id)


def top(reader, **query):
    return reader.ids("timelines/top", **query)


def rankings(reader):
    return {status["id"]: status["ranking"] for status in reader.get("timelines/top", limit=40)}


def run_task(name):
    call_command("run_task", name, stdout=StringIO())
