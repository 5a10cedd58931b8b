import pytest


@pytest.fixture
def mail_server(db, settings):
    """As on a site with EMAIL_URL."""
    settings.MAIL_IS_PRINTED = False
