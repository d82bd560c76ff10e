"""One set of labels and the choices behind it. A document shows one pane, or two to compare."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Self

from octoseg.pipeline.run_spec import RunSpec
from octoseg.registry import DOMAINS
from octoseg.settings import Settings
from octoseg_app.model.labelling import Labelling, RunDetails


class Side(StrEnum):
    A = "A"
    B = "B"


@dataclass(frozen=True, kw_only=True)
class Choices:
    """How a pane gets its labels."""

    spec: RunSpec
    reads_file: bool = False  # takes the file's labels instead of running `spec`
    defaults: Settings | None = None  # the model's, once it has run

    @property
    def settings(self) -> Settings | None:
        return self.defaults.changed(self.spec.changes) if self.defaults else None

    def with_spec(self, **changes: Any) -> Self:
        return replace(self, spec=replace(self.spec, **changes))

    def for_file_labels(self) -> Self:
        return replace(self.with_spec(model=None, changes={}), reads_file=True, defaults=None)


@dataclass(eq=False, kw_only=True)
class Pane:
    """Changed only through its `Document`, which tells the listeners."""

    side: Side
    suited_model: str  # stands in where the spec names none
    choices: Choices
    labelling: Labelling | None = None
    selected: frozenset[int] = frozenset()  # instance ids
    ap50: float | None = None  # against the file's labels

    @property
    def model(self) -> str:
        return self.choices.spec.model or self.suited_model

    @property
    def has_methods(self) -> bool:
        """A model file has only its own method, and the generic model none."""
        return self.model in DOMAINS and not self.choices.reads_file

    @property
    def spec(self) -> RunSpec:
        """The chosen one, as it is run: with the model named, and no method that it lacks."""
        chosen = self.choices.spec
        return replace(chosen, model=self.model, method=chosen.method if self.has_methods else None)

    @property
    def run(self) -> RunDetails | None:
        return self.labelling.run if self.labelling else None
