import pytest

from tests.adapters.store.records import opened


@pytest.fixture
async def store(new_store_settings, tmp_path):
    async with opened(new_store_settings(), tmp_path) as store:
        yield store
