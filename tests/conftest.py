import os

import pytest
from hypothesis import HealthCheck, settings
from shells import install_stubs

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("DEADGATE_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def stubs(tmp_path_factory):
    return install_stubs(tmp_path_factory.mktemp("stubs"))
