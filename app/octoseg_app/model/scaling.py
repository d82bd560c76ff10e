"""What naive and pyramid scaling did to one scan, in figures and in words."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # it imports torch
    from octoseg.pipeline.result import Result

HEADINGS = ("Scaling", "Cells", "To scale", "To group", "Instances", "AP50")
MOST_CLASSES_NAMED = 3


class Figures(NamedTuple):
    scaling: str
    cells: int
    scaling_seconds: float
    grouping_seconds: float
    instances: int
    ap50: float | None

    @classmethod
    def of(cls, result: "Result", seconds: dict[str, float], ap50: float | None) -> "Figures":
        return cls(
            scaling=result.settings.scaling,
            cells=sum(row.cells for row in result.scaling),
            scaling_seconds=seconds["select"],
            grouping_seconds=seconds["group"],
            instances=len(result.instances),
            ap50=ap50,
        )

    def texts(self) -> tuple[str, ...]:
        return (
            self.scaling.capitalize(),
            f"{self.cells:,}",
            f"{self.scaling_seconds * 1000:,.0f} ms",
            f"{self.grouping_seconds * 1000:,.0f} ms",
            f"{self.instances:,}",
            "" if self.ap50 is None else f"{self.ap50:.2f}",
        )


class ClassRow(NamedTuple):
    name: str
    voxels: int
    naive_cell_m: float
    pyramid_cell_m: float
    is_capped: bool
    naive_instances: int
    pyramid_instances: int


@dataclass(frozen=True, kw_only=True)
class ScalingSummary:
    unscaled: Figures | None  # until it has been measured
    naive: Figures
    pyramid: Figures
    classes: list[ClassRow]  # the largest first
    has_true_instances: bool = True  # otherwise AP50 is of whole blocks of buildings

    @property
    def sides(self) -> list[Figures]:
        return [side for side in (self.unscaled, self.naive, self.pyramid) if side]

    def sentences(self) -> list[str]:
        if not self.classes:
            return ["The model found no class to group in this scan."]
        return [self._what_it_does(), self._what_it_saves_and_costs(), self._what_differs()]

    def as_csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerows([Figures._fields, *self.sides, (), ClassRow._fields])
        # A model file names its classes, and a spreadsheet would run one that is a formula.
        writer.writerows(
            (f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name, *values)
            for name, *values in self.classes
        )
        return text.getvalue().encode("utf-8-sig")

    def _what_it_does(self) -> str:
        coarsest = max(row.pyramid_cell_m for row in self.classes)
        finest = min(row.pyramid_cell_m for row in self.classes)
        naive = f"Naive scaling groups every class in {self.classes[0].naive_cell_m:g} m cells."
        if coarsest == finest:
            is_capped = any(row.is_capped for row in self.classes)
            advice = "untick the cap to coarsen large classes" if is_capped else "drag a line"
            return f"{naive} Here the pyramid uses {finest:g} m for all: {advice}."
        coarse = _listed([row.name for row in self.classes if row.pyramid_cell_m == coarsest])
        return (
            f"{naive} Pyramid scaling coarsens only the large classes ({coarse}: {coarsest:g} m), "
            f"and keeps small ones at {finest:g} m."
        )

    def _what_it_saves_and_costs(self) -> str:
        pyramid = self.pyramid
        naive = self.naive
        if (unscaled := self.unscaled) is None:
            return "Measuring what it saves…"
        savings = [1 - side.cells / max(unscaled.cells, 1) for side in (pyramid, naive)]
        saved = f"The pyramid saves {savings[0]:.0%} of the cells and naive {savings[1]:.0%}"
        if unscaled.ap50 is None or pyramid.ap50 is None or naive.ap50 is None:
            return (
                f"{saved}. Instances go from {unscaled.instances:,} to {pyramid.instances:,} with "
                f"the pyramid, and to {naive.instances:,} with naive."
            )
        score = "Accuracy (AP50)" if self.has_true_instances else "AP50 on building blocks"
        return (
            f"{saved}. {score} goes from {unscaled.ap50:.2f} to "
            f"{pyramid.ap50:.2f} with the pyramid, and to {naive.ap50:.2f} with naive."
        )

    def _what_differs(self) -> str:
        differing = [row for row in self.classes if row.naive_instances != row.pyramid_instances]
        if not differing:
            return "Both find as many instances of each class."
        differing.sort(key=lambda row: -abs(row.naive_instances - row.pyramid_instances))
        counts = _listed(
            [
                f"{row.name} ({row.naive_instances:,} naive, {row.pyramid_instances:,} pyramid)"
                for row in differing
            ]
        )
        most = differing[0]
        reason = "naive cells average objects with what they touch"
        if (
            most.naive_cell_m > most.pyramid_cell_m
            and most.naive_instances < most.pyramid_instances
        ):
            reason = "naive's coarse cells join neighbours and swallow small objects"
        return f"Instances differ in {counts}: {reason}."


def class_rows(naive: "Result", pyramid: "Result") -> list[ClassRow]:
    """Of the classes that have votes."""
    naive_counts, pyramid_counts = (
        Counter(result.classes[entry.semantic] for entry in result.instances)
        for result in (naive, pyramid)
    )
    naive_level = max((row.level for row in naive.scaling), default=1)
    return [
        ClassRow(
            name=pyramid.classes[row.semantic],
            voxels=row.voxels,
            naive_cell_m=round(naive_level * naive.settings.base_size, 6),
            pyramid_cell_m=round(row.level * pyramid.settings.base_size, 6),
            is_capped=row.is_capped,
            naive_instances=naive_counts[pyramid.classes[row.semantic]],
            pyramid_instances=pyramid_counts[pyramid.classes[row.semantic]],
        )
        for row in sorted(pyramid.scaling, key=lambda row: -row.voxels)
        if row.voxels
    ]


def _listed(words: list[str]) -> str:
    more = len(words) - MOST_CLASSES_NAMED
    return ", ".join(words[:MOST_CLASSES_NAMED]) + (f" and {more} more" if more > 0 else "")
