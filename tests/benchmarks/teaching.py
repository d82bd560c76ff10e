"""Teaching, through `octoseg train`: python -m tests.benchmarks.teaching CASE SCANS

rename   the buildings in the western half of SCANS/aerial/suburb.laz become `house`
aerial   ten pylons in a generated suburb
indoor   ten traffic cones in generated rooms
again    those cones, and then a second teaching that has none
heaps    ten small heaps on real ground, among others that differ only in colour
boulders ten of the boulders in SCANS/aerial/drone.laz
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import octoseg
from octoseg.labels.labels import labelled
from octoseg.metrics.buildings import building_instances
from octoseg.metrics.evaluation import Prediction, evaluate
from octoseg.metrics.truth import TruthOptions
from octoseg.scenes.generators import generate
from octoseg.training.teaching.crops import instance_members
from tests.benchmarks import small_objects
from tests.benchmarks.accuracy import CONDITIONS, aerial_scores, indoor_scores
from tests.benchmarks.timing import hardware
from tests.training.novelties import NOVELTIES, scan_with_novelties


def teach(projects, model, length):
    output = projects[0].with_name("taught.safetensors")
    command = [sys.executable, "-m", "octoseg.cli", "train", *projects, "--from", model]
    subprocess.run([*command, *length, "-o", output], check=True)
    return output


def rename(scans, folder, length):
    scan = octoseg.read(scans / "aerial" / "suburb.laz")
    codes = scan.fields["classification"]
    x = scan.local_points[:, 0]
    buildings = building_instances(scan.local_points, codes)
    with octoseg.Project.create(folder / "west.octoseg", scan) as project:
        project.accept(octoseg.Segmenter(scan, "aerial").run())
        for number in np.unique(buildings[x < 0])[1:]:
            project.add_instance((buildings == number) & (x < 0), "house")
    east = scan.subset(np.flatnonzero(x >= 0))
    for model, name in (
        ("aerial", "building"),
        (teach([project.path], "aerial", length), "house"),
    ):
        classes = {2: ("ground",), 6: (name,), **dict.fromkeys((3, 4, 5), ("shrub", "tree"))}
        result = octoseg.Segmenter(east, model).run()
        scores = evaluate([(Prediction.of(result), east)], TruthOptions(classes=classes))
        print(
            "The eastern half:", *(f"{n} {row['IoU']:.3f} " for n, row in scores["classes"].items())
        )


def ten_examples(kind, folder):
    name = NOVELTIES[kind].name
    projects = []
    examples = 0
    while examples < 10:
        scan, truth = scan_with_novelties(kind, seed=len(projects))
        with octoseg.Project.create(folder / f"{len(projects)}.octoseg", scan) as project:
            ids = [entry.id for entry in truth.instances if truth.classes[entry.semantic] == name]
            for number in ids[: 10 - examples]:
                project.add_instance(truth.instance == number, name)
                examples += 1
        projects.append(project.path)
    return projects


def again(folder, length):
    first = teach(ten_examples("indoor", folder), "indoor", length)
    (folder / "later").mkdir()
    scan, truth = generate("indoor", seed=7)
    with octoseg.Project.create(folder / "later" / "room.octoseg", scan) as project:
        project.accept(truth)
        project.approve_all()
    truths = [labelled(*scan_with_novelties("indoor", seed)) for seed in range(100, 112)]
    for model in (first, teach([project.path], first, length)):
        pairs = [(Prediction.of(octoseg.Segmenter(scan, model).run()), scan) for scan in truths]
        row = evaluate(pairs, TruthOptions(), min_size=30)["classes"]["cone"]
        print(f"{row['objects']} new cones: AP50 {row['AP50']:.3f}")


def new_kind(kind, scans, folder, length):
    name = NOVELTIES[kind].name
    projects = ten_examples(kind, folder)
    truths = [labelled(*scan_with_novelties(kind, seed)) for seed in range(100, 112)]
    for model in (kind, teach(projects, kind, length)):
        pairs = [(Prediction.of(octoseg.Segmenter(scan, model).run()), scan) for scan in truths]
        rows = evaluate(pairs, TruthOptions(), min_size=30)["classes"]
        print(f"{rows[name]['objects']} new {name}s: AP50 {rows[name]['AP50']:.3f}. IoU:", end=" ")
        print(*(f"{label} {row['IoU']:.2f}" for label, row in rows.items()))
        measure = indoor_scores if kind == "indoor" else aerial_scores
        runs = [measure(scans, model, condition) for condition in CONDITIONS]
        means = (f"{key} {np.mean([run[key] for run in runs]):.3f} " for key in runs[0])
        print("The check scans, as they are and disturbed:", *means)


def small(case, scans, folder, length):
    drone = small_objects.drone_scan(scans)
    if case == "heaps":
        (scan, labels), (other, truth) = (
            small_objects.heaps(drone, side) for side in ("west", "east")
        )
    else:
        scan = other = drone
        labels = truth = small_objects.boulders(drone)
    name = labels.classes[1]
    with octoseg.Project.create(folder / "ten.octoseg", scan) as project:
        for number in range(1, 11):
            project.add_instance(labels.instance == number, name)
    result = octoseg.Segmenter(other, teach([project.path], "aerial", length)).run()
    is_named = result.semantic == result.classes.index(name)
    found = instance_members(result.instance * is_named).values()  # the surest first
    matched = small_objects.matches(found, truth.instance)
    taught = 10 if other is scan else 0
    matched = matched[(matched == 0) | (matched > taught)]
    count = truth.instance.max() - taught
    precisions = (matched > 0).cumsum() / np.arange(1, len(matched) + 1)
    print(
        f"{(matched > 0).sum()} of {count} others, and {(matched == 0).sum()} that match none;",
        f"AP50 {precisions[matched > 0].sum() / count:.2f}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["rename", "again", "heaps", "boulders", *NOVELTIES])
    parser.add_argument("scans", type=Path)
    parser.add_argument("--minutes", default="3")
    parser.add_argument("--steps", help="in place of the minutes")
    arguments = parser.parse_args()
    length = ["--steps", arguments.steps] if arguments.steps else ["--minutes", arguments.minutes]
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        if arguments.case == "rename":
            rename(arguments.scans, Path(folder), length)
        elif arguments.case in ("heaps", "boulders"):
            small(arguments.case, arguments.scans, Path(folder), length)
        elif arguments.case == "again":
            again(Path(folder), length)
        else:
            new_kind(arguments.case, arguments.scans, Path(folder), length)
