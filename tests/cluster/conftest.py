from contextlib import closing

import pytest

from tests.cluster.rig import Rig


@pytest.fixture
def rig(postgres_url, tmp_path):
    with closing(Rig(postgres_url, tmp_path)) as made:
        yield made
