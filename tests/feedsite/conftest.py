import pytest

from tests.real_site import RealSite


@pytest.fixture(scope="package")
def site():
    with RealSite() as site:
        site.first_words = site.start("--demo").output()
        yield site
