import numpy as np

from octoseg.labels.labels import Labels
from octoseg.labels.matching import compare


def labels(ids, beds=()):
    instance = np.repeat([int(digit) for digit in ids.replace(" ", "")], 10)
    semantic = (instance > 0) + np.isin(instance, beds).astype(int)
    return Labels(instance, semantic, np.ones(len(instance)), ("unlabelled", "sofa", "bed"))


def test_every_kind_of_change_is_found():
    comparison = compare(
        labels("11111 22233 44 00 55 66"), labels("22233 44444 00 55 66 11", beds=[6])
    )
    assert sorted(change[:4] for change in comparison.changes) == [
        ("lost", (4,), (), "sofa"),
        ("merged", (2, 3), (4,), "sofa"),
        ("new", (), (5,), "sofa"),
        ("reclassified", (5,), (6,), "sofa → bed"),
        ("split", (1,), (2, 3), "sofa"),
    ]
    assert comparison.twins == {2: 1, 4: 2, 6: 5, 1: 6}
    assert "".join(map(str, comparison.differs[::10].astype(int))) == "000110001111111100"


def test_nothing_against_nothing():
    comparison = compare(labels("00"), labels("00"))
    assert not comparison.changes and not comparison.differs.any()
