"""A toy domain: four balls over a lawn."""

import numpy as np

from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.scenes.generators import Generator
from octoseg.scenes.shapes import directions
from octoseg.scenes.world import Scene

CLASSES = (ClassSpec("lawn", is_object=False), ClassSpec("ball"))
CENTRES = np.array([[0, 0, 0], [-2, -2, 1], [-2, 2, 1], [2, -2, 1], [2, 2, 1]])  # by instance


def scene(rng, points):
    instance = rng.choice(len(CENTRES), points, p=[0.6, 0.1, 0.1, 0.1, 0.1]).astype(np.int32)
    on_lawn = rng.uniform(-3, 3, (points, 3)) * (1, 1, 0)
    on_ball = CENTRES[instance] + 0.5 * directions(rng, points)
    return Scene(
        points=np.where(instance[:, None] > 0, on_ball, on_lawn).astype(np.float32),
        semantic=np.minimum(instance + 1, 2),
        instance=instance,
    )


GENERATOR = Generator(
    classes=CLASSES,
    training_scene=lambda rng, catalogue: scene(rng, points=3000),
    survey=lambda rng, points: iter([(scene(rng, points), 1.0)]),
)
PRESET = ModelSpec(
    name="lawn",
    classes=CLASSES,
    voxel_size=0.25,
    features=("constant", "heights"),
    levels=2,
    settings={"radius": 0.5, "base_size": 0.25, "min_size": 10},
)
