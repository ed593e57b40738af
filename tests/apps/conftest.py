import pytest

import rnnsuite


@pytest.fixture
def model(trained):
    return lambda app: rnnsuite.load(trained(app))
