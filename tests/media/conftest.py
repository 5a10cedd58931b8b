import pytest

import feedsite.urls  # noqa: F401  (it reads MEDIA_ROOT once, and must see the real one)


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    """Each test has a storage of its own. Returns a way to list the kinds of file in it."""
    settings.MEDIA_ROOT = root = tmp_path / "media"
    return lambda: sorted(path.suffix for path in root.rglob("*") if path.is_file())
