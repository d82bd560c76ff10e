"""Train the classifier of domain, unit and way up, over all the registered domains."""

import argparse
from itertools import islice
from pathlib import Path

from octoseg.frames.classifier import WEIGHTS
from octoseg.registry import DOMAINS, GENERIC
from octoseg.scenes.rng import Rng
from octoseg.training.frame_classifier.examples import Sources, examples
from octoseg.training.frame_classifier.fitting import fit, save_classifier


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    domains = (*DOMAINS, GENERIC)
    for domain in domains:
        parser.add_argument(
            f"--{domain}",
            dest=domain,
            nargs="+",
            type=Path,
            metavar="SCAN",
            help="real scans, z up",
        )
    parser.add_argument("--scenes", type=int, default=150, help="to generate for each domain")
    parser.add_argument("--crops", type=int, default=15_000)
    parser.add_argument("--epochs", type=int, default=16)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    options = vars(parser.parse_args(arguments))

    scans = {domain: options[domain] for domain in domains if options[domain]}
    sources = Sources.gather(Rng(0), scene_count=options["scenes"], scans=scans)
    crops = list(islice(examples(Rng(1), sources), options["crops"]))
    save_classifier(fit(Rng(2), crops, epochs=options["epochs"]), options["output"])


if __name__ == "__main__":
    main()
