"""Comparing results, whose numbers may differ by rounding."""

import pytest


def leaves(value):
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def assert_alike(ours, theirs):
    ours, theirs = (
        list(leaves([each if isinstance(each, dict) else each.to_dict() for each in results]))
        for results in (ours, theirs)
    )
    assert ours == pytest.approx(theirs, abs=2e-3)
