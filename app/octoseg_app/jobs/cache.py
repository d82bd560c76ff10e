"""What the engine has worked out for the open scan, kept between requests."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from octoseg.labels.labels import Labels
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress
from octoseg.scan.scan import Scan
from octoseg_app.model.labelling import Labelling
from octoseg_app.model.pane import Side

if TYPE_CHECKING:  # they import torch
    from octoseg.pipeline.picking.picker import Picker
    from octoseg.pipeline.segmenter import Segmenter


class EngineCache:
    """Only requests use it, and so only the worker thread."""

    def __init__(self) -> None:
        self._segmenters: dict[Side, tuple[RunSpec, Segmenter]] = {}
        # Shown after the final request was made, and so its colours have to carry over from here.
        self.first_rotations: dict[Side, Labelling] = {}
        self._picker: tuple[Segmenter, Mapping[str, Any], Picker] | None = None
        self._file_labels: tuple[Scan, Labels | None] | None = None

    def segmenter(self, side: Side, scan: Scan, spec: RunSpec, progress: Progress) -> "Segmenter":
        """Each pane has one. It starts from the other pane's stages where they fit."""
        spec = replace(spec, changes={})  # one segmenter serves all settings
        fitting = {
            holder: segmenter
            for holder, (made_for, segmenter) in self._segmenters.items()
            if made_for == spec and segmenter.scan is scan
        }
        if side in fitting:
            return fitting[side]
        progress("Loading the model", 0)
        from octoseg.pipeline.segmenter import Segmenter

        self.forget(side)  # frees its memory first
        twin = next(iter(fitting.values()), None)
        segmenter = twin.fork() if twin else Segmenter.from_spec(scan, spec)
        self._segmenters[side] = spec, segmenter
        return segmenter

    def picker(
        self, segmenter: "Segmenter", changes: Mapping[str, Any], progress: Progress
    ) -> "Picker":
        if self._picker is None or self._picker[:2] != (segmenter, changes):
            self._picker = None  # frees its memory first
            self._picker = segmenter, changes, segmenter.picker(progress=progress, **changes)
        return self._picker[2]

    def file_labels(self, scan: Scan) -> Labels | None:
        from octoseg.metrics.truth import file_labels

        if self._file_labels is None or self._file_labels[0] is not scan:
            self._file_labels = scan, file_labels(scan)
        return self._file_labels[1]

    def forget(self, side: Side) -> None:
        self._segmenters.pop(side, None)
        self.first_rotations.pop(side, None)

    def clear(self) -> None:
        self._segmenters = {}
        self.first_rotations = {}
        self._picker = None
        self._file_labels = None
