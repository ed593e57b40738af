import os
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    if os.environ.get("RNNSUITE_DATA"):
        return
    for item in items:
        if "slow" in item.keywords or "corpora" in item.fixturenames:
            item.add_marker(pytest.mark.skip(reason="set RNNSUITE_DATA to the folder of real corpora"))


@pytest.fixture(scope="session")
def corpora(pytestconfig):
    """The folder of real corpora."""
    return (pytestconfig.invocation_params.dir / Path(os.environ["RNNSUITE_DATA"])).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RNNSUITE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
