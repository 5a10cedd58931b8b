"""daphne's `runserver`, which has sockets. As an app, daphne loads Twisted in every process."""

from daphne.management.commands.runserver import Command

__all__ = ["Command"]
