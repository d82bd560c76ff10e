"""Through Python. Each `measure` yields titles and seconds."""

from functools import partial
from itertools import cycle

import laspy
import numpy as np

import octoseg
from octoseg.labels.labels import labelled
from octoseg.labels.matching import compare
from octoseg.metrics.evaluation import Prediction, evaluate
from octoseg.metrics.truth import TruthOptions
from octoseg.registry import METHODS
from octoseg.training.recipe import Recipe
from octoseg.training.teaching.teacher import teach_by
from tests.benchmarks.timing import once, patiently

EARLY = ("frame", "voxelize")
LATE = ("flatten", "devoxelize")


def measure(paths, scratch):
    for suffix, path in paths.items():
        yield f"Read {suffix}", patiently(lambda path=path: len(octoseg.read(path).local_points))[0]
    yield "*laspy, .laz*", patiently(lambda: len(laspy.read(paths[".laz"]).xyz))[0]
    scan = octoseg.read(paths[".laz"])

    for method in reversed(METHODS):
        title = METHODS[method].title
        segmenter, result = patiently(partial(_full_run, scan, method))[1]
        yield f"**{title}**", sum(result.seconds.values())
        for stages in (EARLY, ("backbone",), ("select", "group"), ("refine",), LATE):
            yield f"{title}: {', '.join(stages)}", sum(map(result.seconds.get, stages))
    radii = cycle(segmenter.defaults.radius * factor for factor in (1.1, 1.2, 1, 0.9))
    yield "Regroup, preview", patiently(lambda: segmenter.preview(radius=next(radii)))[0]
    seconds, other = patiently(lambda: segmenter.run(radius=next(radii)))
    yield "Regroup, refined", seconds
    yield "Compare", patiently(lambda: compare(result, other))[0]
    truth = labelled(scan, other)
    prediction = Prediction.of(result)
    yield "Evaluate", patiently(lambda: evaluate([(prediction, truth)], TruthOptions()))[0]

    for suffix in (".laz", ".las", ".ply"):
        write = partial(octoseg.write, scan, result, scratch / f"out{suffix}")
        yield f"Write {suffix}", patiently(write)[0]
    yield from _project(scan, result, scratch)


def _full_run(scan, method):
    segmenter = octoseg.Segmenter(scan.in_frame(scan.frame), "aerial", method)
    return segmenter, segmenter.run()


def _project(scan, result, scratch):
    seconds, project = once(lambda: octoseg.Project.create(scratch / "a.octoseg", scan))
    yield "Create a project, with the result", seconds + once(lambda: project.accept(result))[0]
    shed = partial(project.add_instance, np.arange(10_000), "shed")
    yield "An edit of 10,000 points", patiently(shed)[0]
    project.close()
    yield "Open the project", patiently(lambda: octoseg.Project.open(project.path).close())[0]
    clock = []
    recipe = Recipe((), "aerial", steps=9)
    teach_by(
        recipe, [project.path], scratch / "m.safetensors", on_step=lambda s: clock.append(s.seconds)
    )
    yield "A training step", float(np.median(np.diff(clock)))
