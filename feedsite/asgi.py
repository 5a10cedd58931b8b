"""Websockets. It serves HTTP as well, so that `runserver` is a whole site."""

import os

from channels.routing import ProtocolTypeRouter
from django.core.asgi import get_asgi_application
from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_finished
from django.db import connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "feedsite.settings")
http_application = get_asgi_application()
# Here each HTTP request gets a new thread, whose connection would be left open.
request_finished.connect(lambda **_: connections.close_all(), sender=ASGIHandler, weak=False)

from web.sockets import socket_application  # noqa: E402 (its models need the set-up above)

application = ProtocolTypeRouter({"http": http_application, "websocket": socket_application})
