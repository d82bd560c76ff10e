"""A labelled scan around the examples of some classes, and a sample of the rest of it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from octoseg.labels.labels import UNLABELLED
from octoseg.models.features import appearance
from octoseg.models.spec import ModelSpec
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene
from octoseg.training.examples import training_points
from octoseg.training.teaching.crops import Crop, held_back_ids, thinned
from octoseg.training.teaching.labelled_scan import LabelledScan

BACKGROUND = "anything else"  # a specialist's first class
APPEARANCES = ("tones", "intensity")
TILE_SIDE = 48  # voxels
FAR_SHARE = 0.25  # of the tiles, which are taken from anywhere
SURE = 0.6  # the confidence from which an earlier specialist's instance is taken as an example


@dataclass(frozen=True)
class Surroundings:
    crop: Crop  # without colours, and with the specialist's classes
    appearances: dict[str, NDArray[np.uint8]]  # by input feature, those that the scan has

    def seen_with(self, feature: str | None) -> Crop:
        colors = self.appearances[feature] if feature else None
        return replace(self.crop, scene=replace(self.crop.scene, colors=colors))


def surroundings_of(
    labelled: LabelledScan,
    spec: ModelSpec,
    *,
    names: tuple[str, ...],
    known_names: tuple[str, ...],
    source: int,
    tiles: int,
) -> Surroundings | None:
    """At the voxel size of `spec`. None if the user has said nothing there about these classes.

    Unreviewed instances of the `known_names` are the model's own, and remind it of what it knew.
    """
    scan, labels = labelled
    rng = Rng(source)
    classes = (UNLABELLED, BACKGROUND, *names)
    codes = np.array([classes.index(name) if name in names else 1 for name in labels.classes])
    is_truth = (labels.semantic if labels.reviewed is None else labels.reviewed) > 0
    is_known = np.isin(labels.classes, known_names)[labels.semantic] & (labels.confidence > SURE)
    is_example = (codes > 1)[labels.semantic] & (labels.instance > 0) & (is_truth | is_known)
    points, _, owner, is_used = training_points(scan, spec)
    used = np.flatnonzero(is_used)
    if not (is_example & is_truth).any() and not (is_example.any() and is_truth.any()):
        return None
    # Examples and denied points count alike, the reviewed ones first.
    is_asked = is_truth & (is_example | (labels.semantic == 0))
    squares = np.floor(points[used, :2] / (TILE_SIDE * spec.voxel_size)).astype(np.int64)
    _, firsts, tile = np.unique(squares @ (1, 2**32), return_index=True, return_inverse=True)
    asked, shown = (np.unique(tile[flags[owner[used]]]) for flags in (is_asked, is_example))
    if len(shown) == 0:
        return None
    places = squares[firsts]
    away = KDTree(places[asked if len(asked) else shown]).query(places)[0]
    away[rng.choice(len(places), size=int(tiles * FAR_SHARE))] *= 1e-6
    away[rng.permutation(shown)[: tiles // 2]] = -1
    is_chosen = np.zeros(len(places), dtype=bool)
    is_chosen[np.argsort(away + rng.random(len(away)) * 1e-9)[:tiles]] = True
    near = thinned(rng, used[is_chosen[tile]], points, spec.voxel_size)
    rows = owner[near]
    instance = labels.instance[rows] * is_example[rows]
    # An unreviewed instance of these classes that is no example is neither right nor wrong.
    semantic = np.where(
        instance > 0, codes[labels.semantic[rows]], codes[labels.semantic[rows]] == 1
    )
    crop = Crop(
        scene=Scene(points[near], semantic.astype(np.int32), instance.astype(np.int32)),
        classes=classes,
        is_truth=is_truth[rows],
        is_held_back=np.isin(instance, held_back_ids(labels, is_truth)),
        source=source,
        middle=np.zeros(3, np.float32),
    )
    found = {feature: appearance(scan, [feature]) for feature in APPEARANCES}
    return Surroundings(crop, {name: got[rows] for name, got in found.items() if got is not None})
