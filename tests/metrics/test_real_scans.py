"""The shipped models keep their accuracy on real scans that they never trained on."""

import pytest

from tests.benchmarks.accuracy import aerial_scores, indoor_scores


@pytest.mark.parametrize(("method", "allowance"), [("softgroup", 0), ("dyco3d", 0.05)])
def test_check_scans(shared, method, allowance):
    scores = indoor_scores(shared / "scans", "indoor", "as it is", method=method)
    scores |= aerial_scores(shared / "scans", "aerial", "as it is", method=method)
    floors = {
        "pooled AP50": 0.7,
        "ground IoU": 0.95,
        "shrub+tree IoU": 0.85,
        "building IoU": 0.85,
        "building AP50": 0.75,
        "oaks AP50": 0.6,
    }
    assert {
        name: scores[name] for name, floor in floors.items() if scores[name] < floor - allowance
    } == {}
