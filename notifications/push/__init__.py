"""Web Push, to browsers and to apps."""

from notifications.push.keys import public_key

__all__ = ["public_key"]
