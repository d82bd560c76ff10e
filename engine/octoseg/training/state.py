"""Everything that a run needs to go on exactly where it stopped."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from octoseg.errors import ModelError
from octoseg.models.base import Network
from octoseg.models.files import copied_tensors
from octoseg.safe_write import replacing
from octoseg.training.recipe import DEFAULT_MINUTES, Recipe


@dataclass
class TrainingState:
    recipe: Recipe
    networks: nn.ModuleDict  # "current" and its running "average"
    optimizers: list[torch.optim.Optimizer]
    step: int = 0
    seconds: float = 0.0
    loss: torch.Tensor | float = 0.0  # of the last step; a tensor, so that nobody waits for a GPU
    curve: list[dict[str, float]] = field(default_factory=list)

    @property
    def done(self) -> float:
        recipe = self.recipe
        if recipe.steps:
            return min(self.step / recipe.steps, 1.0)
        return min(self.seconds / 60 / (recipe.minutes or DEFAULT_MINUTES), 1.0)

    @property
    def average(self) -> Network:
        network = self.networks["average"]
        assert isinstance(network, Network)
        return network

    @property
    def report(self) -> dict[str, float]:
        """The curve's row for the step just taken; empty for most steps."""
        return self.curve[-1] if self.curve and self.curve[-1]["step"] == self.step else {}

    def save(self, path: Path) -> None:
        tensors = dict(self.networks.state_dict())
        for number, optimizer in enumerate(self.optimizers):
            for index, values in optimizer.state_dict()["state"].items():
                tensors |= {
                    f"optimizer.{number}.{index}.{name}": value for name, value in values.items()
                }
        progress = {
            "recipe": self._recipe_text(),
            "step": self.step,
            "seconds": self.seconds,
            "curve": self.curve,
        }
        with replacing(path, ModelError) as stream:
            stream.write(
                save(
                    {k: v.cpu().contiguous() for k, v in tensors.items()},
                    {"progress": json.dumps(progress)},
                )
            )

    def load(self, path: Path) -> None:
        try:
            with safe_open(path, "pt") as file:
                progress = json.loads(file.metadata()["progress"])
                tensors = copied_tensors(file)
        except (SafetensorError, OSError) as error:
            raise ModelError(f"{path}: cannot resume from it ({error})") from error
        if _given(progress["recipe"]) != _given(self._recipe_text()):
            raise ModelError(
                f"{path}: is from an unfinished run with other options; repeat them, or delete it"
            )
        self.step = progress["step"]
        self.seconds = progress["seconds"]
        self.curve = progress["curve"]
        states = [{**optimizer.state_dict(), "state": {}} for optimizer in self.optimizers]
        for key in [key for key in tensors if key.startswith("optimizer.")]:
            _, number, index, name = key.split(".")
            states[int(number)]["state"].setdefault(int(index), {})[name] = tensors.pop(key)
        self.networks.load_state_dict(tensors)
        for optimizer, state in zip(self.optimizers, states, strict=True):
            optimizer.load_state_dict(state)

    def _recipe_text(self) -> str:
        return json.dumps(asdict(self.recipe))


def _given(recipe_text: str) -> dict[str, object]:
    return {name: value for name, value in json.loads(recipe_text).items() if value is not None}
