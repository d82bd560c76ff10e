"""SoftGroup++ against DyCo3D: python -m tests.benchmarks.methods time|radius [-o PLOT.png]"""

import argparse
from functools import partial

from matplotlib.figure import Figure

from octoseg import Segmenter
from octoseg.models.files import load_model
from octoseg.registry import DOMAINS, METHODS
from octoseg.scenes.generators import generate
from tests.benchmarks.scenes import ap50, unseen_scenes
from tests.benchmarks.timing import hardware, tiled, timed

FACTORS = (0.2, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5)


def whole_run(scan, model):
    return Segmenter(scan.in_frame(scan.frame), model, device="cpu").run()


def compare_times():
    print(
        hardware(), "\n\n| Scan | Instances | SoftGroup++ | DyCo3D | Ratio |\n|---|---|---|---|---|"
    )
    for domain in DOMAINS:
        scan = generate(domain, 1_000_000, seed=1)[0]
        for copies in (tiled(scan, 1), tiled(scan, 10)):
            (first, result), (second, _) = (
                timed(partial(whole_run, copies, load_model(domain, m)), 3) for m in METHODS
            )
            print(
                f"| {domain}, {len(copies) // 10**6}M points | {len(result.instances):,} |",
                f"{first:.2f} s | {second:.2f} s | {second / first:.2f} |",
            )


def plot_radius(path):
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, domain in zip(figure.subplots(1, len(DOMAINS), sharey=True), DOMAINS, strict=True):
        scenes = unseen_scenes(domain)
        for method in METHODS:
            title = METHODS[method].title
            model = load_model(domain, method)
            segmenters = [Segmenter(scan, model) for scan, _ in scenes]
            radii = [segmenters[0].defaults.radius * factor for factor in FACTORS]
            scores = [ap50(segmenters, scenes, radius=radius) for radius in radii]
            print(
                domain,
                title,
                *(f"{r:.3g}: {score:.2f} " for r, score in zip(radii, scores, strict=True)),
            )
            axes.semilogx(radii, scores, "o-", label=title)
        axes.set(title=domain, xlabel="radius (m)", ylim=(0, 1))
        axes.set_xticks(radii[::2], [f"{radius:.3g}" for radius in radii[::2]])
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("AP50")
    figure.axes[0].legend()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["time", "radius"])
    parser.add_argument("-o", default="radius.png")
    arguments = parser.parse_args()
    compare_times() if arguments.measure == "time" else plot_radius(arguments.o)
