import pytest

from gatebot.core.secrets import keep_secret


@pytest.fixture(autouse=True)
def no_own_secrets():
    keep_secret([])
    yield
    keep_secret([])
