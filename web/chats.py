"""What the pages and the composer share about a chat: its address, and who will get a message."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from accounts.models import Account
from core.errors import NotFound
from core.ids import parse_id
from tweets import chats
from tweets.chats import People


def ids_in(key: str) -> list[int]:
    """Reads a `People.key`."""
    ids = [parse_id(text) or 0 for text in key.split("-")]
    if not all(ids):
        raise NotFound
    return ids


def people_at(viewer: Account, key: str) -> People:
    return chats.get_people(account=viewer, ids=ids_in(key))


@dataclass
class Recipients:
    people: People

    @cached_property
    def others(self) -> list[Account]:
        members = chats.members(self.people.other_ids)
        return [members[id] for id in self.people.other_ids]

    @cached_property
    def reached_ids(self) -> set[int]:
        return chats.reached_ids(self.people)

    @property
    def reaches_nobody(self) -> bool:
        return bool(self.people.other_ids) and not self.reached_ids

    @property
    def note(self) -> str:
        """It gives no cause, so it reads the same from either side of a block."""
        reached = [str(one) for one in self.others if one.pk in self.reached_ids]
        missed = [str(one) for one in self.others if one.pk not in self.reached_ids]
        people = get_text_list([_("you"), *reached], _("and"))
        promise = _("Only %(people)s will see this.") % {"people": people}
        if not missed:
            return promise
        warning = _("Your messages do not reach %(people)s at present.")
        warning %= {"people": get_text_list(list(missed), _("or"))}
        return f"{promise} {warning}" if reached else warning
