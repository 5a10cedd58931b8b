"""Django's PostgreSQL backend, with a health check that costs no round trip."""

import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        while True:
            connection = super().get_new_connection(conn_params)
            # An idle connection has nothing to read, unless its server has said goodbye.
            poller = select.poll()
            poller.register(connection.fileno(), select.POLLIN)
            if self.pool is None or not poller.poll(0):
                return connection
            connection.close()
            self.pool.putconn(connection)
