"""Pictures that anyone may fetch: avatars, headers and the logo."""

import secrets
from io import BytesIO
from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.fields.files import FieldFile
from PIL import ExifTags, Image, ImageOps

from core.errors import Refused

MOST_BYTES = 16 * 1024 * 1024
MOST_PIXELS = 50_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
TOO_MANY_BYTES = "A picture can be at most 16 MB."
TOO_MANY_PIXELS = "A picture can have at most 50 megapixels."


def reencode(upload: File[Any], size: tuple[int, int], *, field: str) -> bytes:
    """An upright WebP of this size, with nothing of the upload in it but its pixels."""
    if upload.size > MOST_BYTES:
        raise Refused(TOO_MANY_BYTES, field=field)
    try:
        with Image.open(upload, formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise Refused(TOO_MANY_PIXELS, field=field)
            opened.draft(None, (max(size), max(size)))
            picture = ImageOps.fit(_upright(opened), size)
    except Image.DecompressionBombError as error:
        raise Refused(TOO_MANY_PIXELS, field=field) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise Refused("This is not a whole JPEG, PNG, WebP or GIF picture.", field=field) from error
    encoded = BytesIO()
    picture.save(encoded, "WEBP", quality=85)
    return encoded.getvalue()


def _upright(opened: Image.Image) -> Image.Image:
    # Pillow writes the metadata out again as it turns a picture, and fails on a camera's odd tag.
    orientation = opened.getexif().get(ExifTags.Base.Orientation)
    pixels = opened.convert("RGBA")
    pixels.info.clear()
    if orientation in range(2, 9):
        pixels.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(pixels)


def replace(old: FieldFile, picture: bytes | None) -> str:
    """Store a picture under a name that cannot be guessed, and drop the old one on commit."""
    if old_name := old.name:
        transaction.on_commit(lambda: default_storage.delete(old_name), robust=True)
    if picture is None:
        return ""
    return default_storage.save(f"public/{secrets.token_hex(16)}.webp", ContentFile(picture))
