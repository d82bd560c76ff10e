"""What a survey's labels say of each point. Most allow several of the model's classes."""

import numpy as np
from numpy.typing import NDArray

from octoseg.formats import asprs
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.scan.scan import Scan
from octoseg.scenes.aerial import CLASSES
from octoseg.scenes.world import Scene
from octoseg.training.examples import single_houses

GROUND = ("ground",)
BUILDING = ("building",)
TREE = ("tree",)
PLANT = ("tree", "shrub")
LOW = ("ground", "shrub", "tree", "clutter")
MAN_MADE = ("vehicle", "pole", "clutter", "wire")
UNSORTED = (*PLANT, *MAN_MADE)
# The generator's labels come first, so that its scenes mix with real ones as they are.
LABELS = [(), *((entry.name,) for entry in CLASSES), PLANT, LOW, MAN_MADE, UNSORTED]

NOISE = (7, 18, 65, 66)  # IGN's 65 and 66 are artefacts and made-up points
CODES = asprs.CLASS_NAMES | {3: ("shrub",), 4: PLANT, 5: PLANT, asprs.WATER: GROUND}


def has_label(scene: Scene, *labels: tuple[str, ...]) -> NDArray[np.bool_]:
    return np.array([label in labels for label in LABELS])[scene.semantic]


def survey_scene(scan: Scan) -> Scene:
    """From ASPRS classes and, for some trees or houses, the ids in a field named `instance`."""
    codes = scan.fields["classification"].astype(np.int32)
    points = scan.local_points
    has_ids = "instance" in scan.fields
    # Some producers leave the plants unclassified too.
    unclassified = MAN_MADE if (codes == 5).any() else UNSORTED
    meanings = CODES | {asprs.UNCLASSIFIED: LOW if has_ids else unclassified}
    semantic = np.array([LABELS.index(meanings.get(code, ())) for code in range(256)])[codes]
    if has_ids:
        instance = scan.fields["instance"].astype(np.int32)
        semantic[(instance > 0) & (codes != asprs.BUILDING)] = LABELS.index(TREE)
    else:
        instance = single_houses(points, codes)
    scene = Scene(points, semantic.astype(np.int32), instance)
    is_surface = has_label(scene, GROUND, ("wire",), ("bridge",))
    instance[(instance == 0) & ~is_surface] = UNKNOWN_INSTANCE
    return scene.subset(~np.isin(codes, NOISE))
