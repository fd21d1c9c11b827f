import pytest

from tests.observatory.sender import Sender


@pytest.fixture
def sender(cleanup):
    return Sender(cleanup)
