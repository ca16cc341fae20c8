"""Real servers for tests, and the contract that every game for money keeps. It needs fairtable[plugins]."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.contract")
