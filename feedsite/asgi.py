"""Websockets. It serves HTTP as well, so that `runserver` is a whole site."""

import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "feedsite.settings")
http_application = get_asgi_application()

from web.sockets import socket_application  # noqa: E402 (its models need the set-up above)

application = ProtocolTypeRouter({"http": http_application, "websocket": socket_application})
