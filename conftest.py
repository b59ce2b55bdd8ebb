import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """Every test run starts from an empty cache, and leaves the user's alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIPIDLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
