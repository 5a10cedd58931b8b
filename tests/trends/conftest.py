import pytest

from trends import watching


@pytest.fixture(autouse=True)
def fresh_memory():
    watching.memory.cache_clear()
