from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared_file(name):
    """A public data set, which is kept beside the checkout and not in it."""
    if not (FOLDER / name).exists():
        pytest.skip(f"../shared/data/{name} is not here")
    return FOLDER / name
