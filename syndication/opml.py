"""Reads the list of feeds that a feed reader exports."""

from typing import Any
from xml.parsers import expat

from django.core.files import File

from core.errors import Refused

MOST_FEEDS = 400  # as many as can be followed in a day


def read(file: File[Any]) -> dict[str, str]:
    """Titles by address, from folders of any depth."""
    feeds: dict[str, str] = {}

    def take(tag: str, attributes: dict[str, str]) -> None:
        given = {name.lower(): value.strip() for name, value in attributes.items()}
        if tag == "outline" and (url := given.get("xmlurl")):
            feeds.setdefault(url, given.get("title") or given.get("text", ""))
        if len(feeds) > MOST_FEEDS:
            raise Refused(f"A file can list at most {MOST_FEEDS} feeds.", field="file")

    def refuse_entity(*declaration: object) -> None:
        raise Refused("An OPML file cannot declare entities.", field="file")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = take, refuse_entity
    try:
        parser.Parse(file.read(), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Refused(f"This is not an OPML file: {error}.", field="file") from None
    if not feeds:
        raise Refused("This file lists no feeds.", field="file")
    return feeds
