import numpy as np

from octoseg import Scan
from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.metrics.precision import pooled_ap50
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import generator_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import merged


def unseen_scenes(domain, count=40, as_one=False):
    """(scan, true labels) of scenes that no model trained on; or all of them side by side."""
    generator = generator_of(domain)
    scenes = [generator.training_scene(Rng(2027, index), Catalogue()) for index in range(count)]
    if as_one:
        step = max(np.ptp(scene.points, axis=0).max() for scene in scenes) * 2
        scenes = [
            merged(
                [
                    scene.displaced(np.array([n % 7, n // 7, 0]) * step)
                    for n, scene in enumerate(scenes)
                ]
            )
        ]
    classes = (UNLABELLED, *(entry.name for entry in generator.classes))
    return [
        (Scan.of_points(s.points), Labels(s.instance, s.semantic, np.ones(len(s)), classes))
        for s in scenes
    ]


def ap50(segmenters, scenes, **settings):
    results = (segmenter.run(**settings) for segmenter in segmenters)
    return pooled_ap50(zip(results, (truth for _, truth in scenes), strict=True), min_size=50)
