"""What is refused before a request is read, on pages and in the API alike."""

from django.conf import settings
from django.http import HttpRequest

from core import file_limits
from core.errors import Malformed, Refused, TooLarge


class LengthRequired(Refused):
    status = 411


def check(request: HttpRequest, *, pictures: int, video: bool = False) -> None:
    """Beyond the usual size of a body, it may upload so many `pictures`, and perhaps a `video`."""
    if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
        raise Malformed("The address holds a NUL character.")
    declared = request.META.get("CONTENT_LENGTH") or "0"
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    wording = "A request can be at most 1 MB."
    if pictures and request.META.get("CONTENT_TYPE", "").startswith("multipart/form-data"):
        if declared == "0" and "HTTP_TRANSFER_ENCODING" in request.META:
            # Django would take it for an empty form.
            raise LengthRequired("An upload of more than 2 MB needs a Content-Length header.")
        limit += pictures * file_limits.PICTURE_BYTES + video * file_limits.VIDEO_BYTES
        wording = file_limits.PICTURE_TOO_LARGE + f" {file_limits.VIDEO_TOO_LARGE}" * video
    if declared.isdecimal() and int(declared) > limit:
        raise TooLarge(wording)
