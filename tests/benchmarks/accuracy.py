"""Scores the models on the real check scans, as they are and disturbed.

    python -m tests.benchmarks.accuracy SCANS [--method METHOD] [--indoor MODEL] [--aerial MODEL]

SCANS holds `indoor/` and `aerial/` with the files that docs/models.md lists. Indoors it
takes only four rooms; `tests.benchmarks.rooms` scores them all.
"""

import argparse
from pathlib import Path

import numpy as np

import octoseg
from octoseg.metrics.buildings import building_instances
from octoseg.metrics.evaluation import Prediction, evaluate
from octoseg.metrics.truth import TruthOptions
from octoseg.scenes.shapes import turn
from tests.benchmarks.rooms.labels import load_rooms
from tests.benchmarks.rooms.scores import score_transformed

ROOMS = ("apartment", "bedroom", "living_room", "lounge")  # the tidy ones among the check rooms
OAK_TRUTH = TruthOptions(instance_field="label", all_instances_are="tree")
# A matrix for the points, and the share of them that is kept. No model reads colour.
CONDITIONS = {
    "as it is": (np.eye(3), 1),
    "rotated 37°": (turn(np.radians(37)), 1),
    "rotated 200°": (turn(np.radians(200)), 1),
    "tilted 2°": (turn(np.radians(2), axis=0), 1),
    "a quarter": (np.eye(3), 0.25),
}


def thinned(count, share):
    return np.random.default_rng(2027).random(count) < share


def score(path, model, options, condition, method=None, **settings):
    matrix, share = CONDITIONS[condition]
    scan = octoseg.read(path)
    fields = {name: scan.fields[name] for name in scan.fields if name not in "xyz"}
    if path.stem == "suburb":  # from all the points, so that thinning does not split them
        fields["instance"] = building_instances(scan.local_points, fields["classification"])
    kept = thinned(len(scan), share)
    points = scan.local_points[kept] @ matrix
    truth = octoseg.Scan.of_points(points, **{name: v[kept] for name, v in fields.items()})
    result = octoseg.Segmenter(truth, model, method).run(**settings)
    return evaluate([(Prediction.of(result), truth)], options, min_size=round(100 * share))


def indoor_scores(scans, model, condition, method=None, **settings):
    def segment(scan):
        return octoseg.Segmenter(scan, model, method).run(**settings)

    matrix, share = CONDITIONS[condition]
    rooms = [room.subset(thinned(len(room.scan), share)) for room in load_rooms(scans, ROOMS)]
    scores = score_transformed(rooms, segment, matrix)
    return {f"{name} AP50": pooled.ap50 for name, pooled in scores.items()}


def aerial_scores(scans, model, condition, **settings):
    folder = scans / "aerial"
    suburb = score(folder / "suburb.laz", model, TruthOptions(), condition, **settings)["classes"]
    oaks = score(folder / "oaks.laz", model, OAK_TRUTH, condition, **settings)["classes"]
    return {f"{name} IoU": row["IoU"] for name, row in suburb.items()} | {
        "building AP50": suburb["building"]["AP50"],
        "oaks AP50": oaks["tree"]["AP50"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--indoor", default="indoor")
    parser.add_argument("--aerial", default="aerial")
    parser.add_argument("--method")
    parser.add_argument("--quick", action="store_true", help="only the scans as they are")
    arguments = parser.parse_args()
    for measure, model in ((indoor_scores, arguments.indoor), (aerial_scores, arguments.aerial)):
        for condition in list(CONDITIONS)[: 1 if arguments.quick else None]:
            row = measure(arguments.scans, model, condition, method=arguments.method)
            print(
                f"{condition:13}", "  ".join(f"{name} {value:.3f}" for name, value in row.items())
            )


if __name__ == "__main__":
    main()
