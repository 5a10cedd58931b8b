from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts import tokens
from accounts.models import Account


class Command(BaseCommand):
    help = "Print `name token` for each account: a new API token with every user scope."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", nargs="+", metavar="NAME")

    def handle(self, *args: Any, **options: Any) -> None:
        names = [name.removeprefix("@") for name in options["names"]]
        accounts = {account.username.lower(): account for account in Account.objects.named(*names)}
        if missing := [name for name in names if name.lower() not in accounts]:
            raise CommandError(f"No account is named {', '.join(missing)}. No token was issued.")
        with transaction.atomic():
            lines = [f"{name} {tokens.issue(account=accounts[name.lower()])}" for name in names]
        self.stdout.write("\n".join(lines))
