"""One message to a push service: encrypted for the client, and signed as this site."""

import base64
import time

from django.conf import settings

from core import http
from notifications.models import PushSubscription
from notifications.push import keys

KEPT_SECONDS = 48 * 3600  # by the push service, for a device that is off
SIGNATURE_SECONDS = 12 * 3600


def send(subscription: PushSubscription, message: bytes) -> http.Response:
    # Imported here because it brings aiohttp, which no other process should have to load.
    from py_vapid import Vapid01, Vapid02
    from pywebpush import WebPusher

    client_keys = {
        "p256dh": base64.urlsafe_b64encode(subscription.public_key),
        "auth": base64.urlsafe_b64encode(subscription.auth_secret),
    }
    encoding = "aes128gcm" if subscription.is_standard else "aesgcm"
    pusher = WebPusher({"endpoint": subscription.endpoint, "keys": client_keys})
    sealed = pusher.encode(message, encoding)

    claims = {
        "aud": f"https://{http.parse(subscription.endpoint).authority}",
        "sub": _contact(),
        "exp": int(time.time()) + SIGNATURE_SECONDS,
    }
    signer = Vapid02 if subscription.is_standard else Vapid01
    headers = {
        "Content-Type": "application/octet-stream",
        "Content-Encoding": encoding,
        "TTL": str(KEPT_SECONDS),
        "Urgency": "normal",
        **signer(keys.private_key(), {"no-strict": True}).sign(claims),
    }
    if not subscription.is_standard:
        headers["Encryption"] = f"salt={sealed['salt'].decode()}"
        headers["Crypto-Key"] = f"dh={sealed['crypto_key'].decode()};{headers['Crypto-Key']}"
    return http.post(subscription.endpoint, sealed["body"], headers=headers)


def _contact() -> str:
    is_secure = settings.SITE_URL.startswith("https:")
    return settings.SITE_URL if is_secure else f"mailto:{settings.DEFAULT_FROM_EMAIL}"
