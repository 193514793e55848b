from tests.cluster.conftest import rig  # noqa: F401
from tests.tournament.scripted import hosts  # noqa: F401
