"""The registry entries of a toy method, "scorenet", and a toy domain, "lawn"."""

from contextlib import contextmanager
from unittest.mock import patch

from octoseg.registry import DOMAINS, METHODS, Domain, Method

TRAINING_STEPS = 40


@contextmanager
def toys_registered(weights):
    """`weights` is the folder in which the domain's shipped weights are looked for."""
    method = Method(title="ScoreNet", model_class="tests.toys.method:ScoreNet")
    domain = Domain(demo_title="lawn", module="tests.toys.domain", weights=weights)
    with patch.dict(METHODS, scorenet=method), patch.dict(DOMAINS, lawn=domain):
        yield


def train_toy_weights(weights, method="scorenet"):
    """Through the command line, in a few seconds. The toys must be registered."""
    from octoseg.cli import app

    output = weights / f"lawn-{method}.safetensors"
    options = ["--method", method, "--steps", str(TRAINING_STEPS), "--rate", "0.03"]
    app(["train", "lawn", *options, "-o", str(output)], standalone_mode=False)
