import pytest

from tests.real_site import RealSite


@pytest.fixture(scope="package")
def site():
    with RealSite(FEEDSITE_WEB_WORKERS="") as site:
        site.first_words = site.start("--demo").output()
        with site.database() as database:
            [site.started_at_id] = database.execute("SELECT next_id()").fetchone()
        yield site
