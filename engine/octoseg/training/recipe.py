"""What a training run is asked to do."""

from dataclasses import dataclass

from octoseg.registry import DOMAINS

DEFAULT_MINUTES = 60.0
TEACHING_MINUTES = 3.0


@dataclass(frozen=True, kw_only=True)
class LabelFields:
    """Where another tool has put its labels, as for `evaluate`."""

    instance: str | None = None
    semantic: str | None = None
    classes: str = ""  # as in "3=chair,4=table"
    instance_class: str | None = None  # of every instance, where there are no classes
    has_background: bool = False  # all other points are one class, which a new network needs


@dataclass(frozen=True)
class Recipe:
    data: tuple[str, ...]  # domains' names, labelled scans, folders of them and data sets
    start_from: str | None = None  # a model's name or file
    method: str | None = None  # by default that of `start_from`, or the default method
    preset: str | None = None  # a network and its schedule; by default the data choose
    minutes: float | None = None
    steps: int | None = None  # replaces the time budget, and makes the run repeatable
    seed: int = 0
    rate: float | None = None  # by default the schedule's
    decoder_width: int | None = None  # of a new network that generates its decoders
    furniture: str | None = None  # folders of meshes and libraries, separated as in PATH
    validation: tuple[str, ...] = ()  # labelled scans; by default, what the data hold back
    workers: int = 0  # processes that prepare batches
    fields: LabelFields | None = None

    @property
    def domains(self) -> list[str]:
        """Those whose generators it trains on."""
        return [entry for entry in self.data if entry in DOMAINS]
