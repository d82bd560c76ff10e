"""The paper's two ablations: python -m tests.benchmarks.ablations scaling|stages"""

import argparse
from statistics import median

from octoseg import Scan, Segmenter
from octoseg.registry import DOMAINS
from octoseg.scenes.generators import generate
from tests.benchmarks.scenes import ap50, unseen_scenes
from tests.benchmarks.timing import hardware

SCALINGS = {
    "none": {"scaling": "none"},
    "pyramid, capped (default)": {},
    "pyramid, the paper's rule": {"cap_levels": False},
    "naive": {"scaling": "naive"},
}
OCTREE = {"search": "knn"}
PYRAMID = {"scaling": "pyramid", "cap_levels": False}
LATE = {"late_devoxelization": True}
BASELINE = {"search": "brute", "scaling": "none", "late_devoxelization": False}
STAGES = {
    "all three off": BASELINE,
    "octree off": BASELINE | PYRAMID | LATE,
    "pyramid off": BASELINE | OCTREE | LATE,
    "late devoxelization off": BASELINE | OCTREE | PYRAMID,
    "all three on": OCTREE | PYRAMID | LATE,
    "default: fused search, capped pyramid": {},
}


def seconds_after_backbone(segmenter, settings):
    """Medians by stage, from forks that have only the backbone's output."""
    base = Segmenter(segmenter.scan, segmenter.model, device="cpu")
    base.preview(score_threshold=0.99, min_size=10**9)
    runs = [base.fork().run(**settings).seconds for _ in range(3)]
    return {stage: median(run[stage] for run in runs) for stage in runs[0]}


def compare_scalings():
    print("| Model | Scaling | AP50, 40 scans | AP50, as one scan | Its time past the backbone |")
    print("|---|---|---|---|---|")
    for kind in DOMAINS:
        apart = unseen_scenes(kind)
        together = unseen_scenes(kind, as_one=True)
        small, (large,) = (
            [Segmenter(scan, kind) for scan, _ in scenes] for scenes in (apart, together)
        )
        for title, settings in SCALINGS.items():
            scores = ap50(small, apart, **settings), ap50([large], together, **settings)
            seconds = sum(seconds_after_backbone(large, settings).values())
            print(f"| {kind} | {title} | {scores[0]:.3f} | {scores[1]:.3f} | {seconds:.2f} s |")
        print(f"| | ({len(together[0][1].instances):,} objects) | | | |")


def compare_stages():
    segmenter = Segmenter(
        Scan.of_points(generate("indoor", 2_000_000, 1)[0].local_points), "indoor"
    )
    print(f"backbone {segmenter.run().seconds['backbone'] * 1000:,.0f} ms\n")
    print(
        "| Settings | Select and scale | Search and group | Refine | The rest | Sum |\n"
        + "|---" * 6
        + "|"
    )
    for title, settings in STAGES.items():
        seconds = seconds_after_backbone(segmenter, settings)
        parts = [
            seconds["select"],
            seconds["group"],
            seconds["refine"],
            seconds["flatten"] + seconds["devoxelize"],
        ]
        print(f"| {title} |", *(f"{part * 1000:,.0f} |" for part in (*parts, sum(parts))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ablation", choices=["scaling", "stages"])
    compare = {"scaling": compare_scalings, "stages": compare_stages}[parser.parse_args().ablation]
    print(hardware())
    compare()
