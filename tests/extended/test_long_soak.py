"""10,000 measured runs: 5,000 seeds, each in both forms."""
import pytest

import soak


@pytest.mark.parametrize("first", range(0, 5000, 250))
def test_many_seeds(tmp_path, built, first):
    soak.check_seeds(tmp_path, soak.build(built), range(first, first + 250))
