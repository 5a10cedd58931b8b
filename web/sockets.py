"""The websocket that a signed-in page keeps open. It only listens."""

from typing import Any
from urllib.parse import parse_qs

from channels.auth import AuthMiddlewareStack
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.security.websocket import AllowedHostsOriginValidator

from accounts.models import User
from accounts.sessions import SignIn
from web.hub import hub

PATH = "/ws/live"
LONGEST_STREAM = 400
# Close codes. After the first, a client does not try again.
NOT_SIGNED_IN = 4401
TOO_MANY_SOCKETS = 4429


class PageSocket(AsyncJsonWebsocketConsumer):
    channel_layer_alias = "none"  # the hub subscribes once for all of them
    sign_in: SignIn
    stream = ""

    async def connect(self) -> None:
        user = self.scope["user"]
        stream = parse_qs(self.scope["query_string"].decode("latin-1")).get("stream", [""])[0]
        if self.scope["path"] != PATH or len(stream) > LONGEST_STREAM or "\0" in stream:
            await self.close()
            return
        await self.accept()
        if not isinstance(user, User) or user.account.suspended_at:
            await self.refuse()
        elif not hub.has_room_for(user.account.pk):
            await self.close(TOO_MANY_SOCKETS, "An account can have 20 sockets open.")
        else:
            session_key = self.scope["session"].session_key
            self.sign_in = SignIn(user.account.pk, session_key, user.password)
            self.stream = stream
            await hub.join(self)

    async def receive(self, *args: Any, **kwargs: Any) -> None:
        """Clients have nothing to say."""

    async def refuse(self) -> None:
        await self.disconnect(NOT_SIGNED_IN)
        await self.close(NOT_SIGNED_IN, "Not signed in.")

    async def disconnect(self, code: int) -> None:
        if hasattr(self, "sign_in"):
            hub.leave(self)


socket_application = AllowedHostsOriginValidator(AuthMiddlewareStack(PageSocket.as_asgi()))
