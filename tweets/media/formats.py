"""Tells a file's format from its first bytes. Its name and its declared type count for nothing."""

from core.untranslated import gettext_noop

HEAD_BYTES = 12
PICTURE_TYPES = ("image/jpeg", "image/png", "image/webp", "image/gif", "image/heic", "image/heif")
VIDEO_TYPES = ("video/mp4", "video/quicktime", "video/webm")
UNKNOWN = gettext_noop(
    "Choose a JPEG, PNG, WebP, GIF or HEIC picture, or an MP4, MOV or WebM video."
)

_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")


def is_picture(head: bytes) -> bool:
    return (
        head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"GIF8"))
        or (head.startswith(b"RIFF") and head[8:12] == b"WEBP")
        or (head[4:8] == b"ftyp" and head[8:12] in _HEIF_BRANDS)
    )


def demuxer_for(head: bytes) -> str | None:
    """The only three of FFmpeg's that an upload ever meets."""
    if head.startswith(b"GIF8"):
        return "gif"
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return "matroska"
    return "mov" if head[4:8] in _FIRST_BOXES and head[8:12] != b"avif" else None
