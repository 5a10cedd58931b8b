"""`feedsite COMMAND`: a management command, with the stores started for it if need be."""

from contextlib import ExitStack

from django.core.management import execute_from_command_line

from feedsite.datadir import DataDir
from feedsite.launcher import stores
from feedsite.launcher.locks import Lock, hold
from feedsite.launcher.processes import run_django
from feedsite.launcher.supervisor import Supervisor

NEEDS_NO_STORES = {"help", "--help", "-h", "version", "--version"}
# These are run to look at or change the migrations, so none is applied behind their back.
HANDLES_MIGRATIONS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate"}


def manage(data: DataDir, arguments: list[str]) -> None:
    with ExitStack() as stack:
        if not NEEDS_NO_STORES & {arguments[0], arguments[-1]}:
            _join_or_start_stores(stack, data, migrate=arguments[0] not in HANDLES_MIGRATIONS)
        execute_from_command_line(["feedsite", *arguments])


def _join_or_start_stores(stack: ExitStack, data: DataDir, *, migrate: bool) -> None:
    stores.make_folders(data)
    with hold(data, Lock.STARTING):
        ownership = stack.enter_context(ExitStack())
        if not ownership.enter_context(hold(data, Lock.OWNER, wait=False)):
            stack.enter_context(hold(data, Lock.GUESTS, shared=True))
            return
        stores.start(ownership.enter_context(Supervisor()), data)
        if migrate:
            run_django("migrate", "--verbosity=0")
        stack.callback(_stop_stores, ownership, data)


def _stop_stores(ownership: ExitStack, data: DataDir) -> None:
    """Turn newcomers away, wait for the commands that joined us, and only then stop."""
    with hold(data, Lock.STARTING), hold(data, Lock.GUESTS):
        ownership.close()
