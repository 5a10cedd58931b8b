"""A tweet's preview as Mastodon's PreviewCard."""

from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.core.files.storage import default_storage

from links.previews import PICTURE_SIZE


def card(preview: dict[str, str]) -> dict[str, Any]:
    picture = preview["picture"]
    width, height = PICTURE_SIZE if picture else (0, 0)
    return {
        "url": preview["url"],
        "title": preview["title"],
        "description": preview["description"],
        "type": "link",  # never another site's player
        "authors": [],
        "author_name": "",
        "author_url": "",
        "provider_name": preview["domain"],  # not the name that the page claims
        "provider_url": "",
        "html": "",
        "width": width,
        "height": height,
        "image": urljoin(settings.SITE_URL, default_storage.url(picture)) if picture else None,
        "embed_url": "",
        "blurhash": None,
    }
