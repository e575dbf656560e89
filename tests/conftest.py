import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data. Tests that ask for it skip where there is none."""
    folder = os.environ.get("EXTENSA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("EXTENSA_DATA does not name the folder of real data")
    return Path(folder).resolve()
