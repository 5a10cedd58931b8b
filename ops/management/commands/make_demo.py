from typing import Any

from django.conf import settings

from accounts.models import Account, User
from core.commands import ActionCommand
from ops.demo.community import VISITOR, make_demo


class Command(ActionCommand):
    help = "Fill an empty site with a made-up community, once, and print how to sign in to it."

    def handle(self, *args: Any, **options: Any) -> None:
        password = settings.DATA_DIR.secret("demo-password", random_bytes=12)
        make_demo(password=password)
        user = User.objects.get(account__in=Account.objects.named(VISITOR))
        if user.check_password(password):
            self.stdout.write(f"Demo sign-in: username {user.username}, password {password}")
        else:
            self.stdout.write(
                f"Demo sign-in: username {user.username}, with the password that you set"
            )
