"""NXS_TEST_ALL=1 adds longer random runs, rarer situations and each repository format alone."""

import pytest

from tests.repos import OUTER_ENV

IN_DEPTH = bool(OUTER_ENV.get("NXS_TEST_ALL"))
in_depth = pytest.mark.skipif(not IN_DEPTH, reason="set NXS_TEST_ALL=1")


def rare(*values):
    return [pytest.param(value, marks=in_depth) for value in values]


def in_one_format(test):
    """For a test with `any_team` of what the repository's format hardly bears on."""
    return test if IN_DEPTH else pytest.mark.parametrize("any_team", ["sha1"], indirect=True)(test)
