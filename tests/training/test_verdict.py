import numpy as np
import pytest

from octoseg.labels.labels import Labels
from octoseg.scenes.world import Scene
from octoseg.training.teaching.crops import Crop
from octoseg.training.teaching.tallies import Tally, tallies
from octoseg.training.teaching.verdict import verdict


def tally(held_back, taught, points=100, **counts):
    """A 1 for each object that is found."""
    found = [[digit == "1" for digit in digits] for digits in (held_back, taught)]
    return Tally(*found, points=[points] * len(held_back + taught), **counts)


@pytest.mark.parametrize(
    ("old", "new", "steps", "phrases"),
    [
        ("00", tally("11", "1111", unchecked=7), 900, ["is better", "only 2 objects", "about 7"]),
        ("11", tally("01", "1111"), 900, ["is worse", "more of those that it misses"]),
        ("00", tally("11", "1111", wrong=9), 900, ["is worse", "9 objects where your labels"]),
        ("", tally("", "11"), 900, ["not known", "at least 2 more of heap"]),
        ("0", tally("0", "0001", points=5), 900, ["no better", "not learned heap", "denser"]),
        ("0", tally("0", "0000"), 20, ["not learned heap", "more minutes"]),
        ("0", tally("0", "0000"), 900, ["not learned heap", "label 5 more"]),
    ],
)
def test_the_verdict_says_how_it_went_and_what_to_do(old, new, steps, phrases):
    lines = verdict(
        old={"heap": tally(old, "")},
        new={"heap": new},
        scores={"mIoU, held back": (0, 0.4)} if old else {},
        new_classes=["heap"],
        steps={"heap": steps},
    )
    assert all(phrase in " ".join(lines) for phrase in phrases), lines


def test_objects_are_tallied_once_however_many_crops_hold_them():
    classes = ("unlabelled", "ground", "heap")
    instance = np.int32([1, 1, 2, 2, 0, 0, 0, 0])
    semantic = np.int32([2, 2, 2, 2, 1, 1, 0, 0])
    crop = Crop(
        scene=Scene(np.arange(24, dtype=np.float32).reshape(8, 3), semantic, instance),
        classes=classes,
        is_truth=semantic > 0,
        is_held_back=instance == 2,
        source=0,
        middle=np.zeros(3, np.float32),
    )
    found = np.int32([1, 1, 0, 0, 2, 2, 3, 3])
    result = Labels(found, 2 * (found > 0), np.ones(8, np.float32), classes)
    expected = Tally(held_back=[False], taught=[True], points=[2, 2], wrong=1, unchecked=1)
    assert tallies([(crop, result)] * 2)["heap"] == expected
