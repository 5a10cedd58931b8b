from tests.links.conftest import server  # noqa: F401
