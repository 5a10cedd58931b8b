"""What is refused before a request is read, on pages and in the API alike."""

from django.conf import settings
from django.http import HttpRequest

from core import images
from core.errors import Malformed, TooLarge


def check(request: HttpRequest, *, pictures: int) -> None:
    """`pictures` is how many the request may upload, beyond the usual size of a body."""
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        raise Malformed("The address holds a NUL character.")
    declared = request.META.get("CONTENT_LENGTH") or "0"
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    wording = "A request can be at most 1 MB."
    if pictures and request.META.get("CONTENT_TYPE", "").startswith("multipart/form-data"):
        limit += pictures * images.MOST_BYTES
        wording = images.TOO_MANY_BYTES
    if declared.isdecimal() and int(declared) > limit:
        raise TooLarge(wording)
