"""What a change of setting costs against a full run: python -m tests.benchmarks.live SCAN..."""

import sys
from itertools import cycle

import octoseg
from octoseg.models.catalogue import choose_model
from tests.benchmarks.timing import hardware, tiled, timed


def measure(scan, model):
    def full_run():
        segmenter = octoseg.Segmenter(scan.in_frame(scan.frame), model)
        segmenter.run()
        return segmenter

    full, segmenter = timed(full_run, 3)
    radii = cycle(segmenter.defaults.radius * factor for factor in (1.1, 1.2, 1.1, 1, 0.9, 1))
    confidences = cycle([0.3, 0.5])
    preview = timed(lambda: segmenter.preview(radius=next(radii)))[0]
    refined = timed(lambda: segmenter.run(radius=next(radii)))[0]
    confidence = timed(lambda: segmenter.run(min_confidence=next(confidences)))[0]
    shares = (
        f"{seconds * 1000:,.0f} ms (1/{full / seconds:.1f})"
        for seconds in (preview, refined, confidence)
    )
    return f"{full:.2f} s | {' | '.join(shares)}"


if __name__ == "__main__":
    print(
        hardware(),
        "\n\n| Scan | Full run | Radius: preview | Radius: refined | Confidence |\n"
        + "|---" * 5
        + "|",
    )
    for scan in map(octoseg.read, sys.argv[1:]):
        for copies in (tiled(scan, 1), tiled(scan, round(1e7 / len(scan)))):
            print(
                f"| {scan.name}, {len(copies) / 1e6:.1f}M points |",
                f"{measure(copies, choose_model(scan)[0])} |",
            )
