"""The input features that a model can ask for. The shipped ones use only geometry."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from octoseg.ops.cells import WALL_SHIFT, Cells, fit_boxes
from octoseg.ops.morton import decode
from octoseg.ops.neighbours import neighbour_map
from octoseg.scan.scan import Scan

Z_BITS = 0x1249249249249249
HALF_PRECISION_FROM = 8_000_000  # voxels
DARK = 16  # of 255; darker colours are mostly noise
FIELDS = {"color": "colour", "tones": "colour", "grey": "colour", "intensity": "intensity"}


@dataclass(frozen=True)
class Voxelized:
    points: Tensor  # (n, 3) float32 metres
    colors: Tensor | None  # (n, 3) from 0 to 255
    cells: Cells
    positions: Tensor  # (voxels, 3): the mean of each voxel's points
    size: float


def _constant(scan: Voxelized) -> Tensor:
    return scan.positions.new_ones(len(scan.cells), 1)


def _color(scan: Voxelized) -> Tensor:
    assert scan.colors is not None
    return scan.cells.means(scan.colors.float()) / 127.5 - 1


def _tones(scan: Voxelized) -> Tensor:
    """Hue apart from brightness, so that a thing in shade is much the same as in the sun."""
    assert scan.colors is not None
    colors = scan.cells.means(scan.colors.float()).add_(DARK)
    brightness = colors.mean(dim=1, keepdim=True)
    return torch.cat([(colors / brightness - 1) * 5, (brightness / 128).log() * 2], dim=1)


def _intensity(scan: Voxelized) -> Tensor:
    """It comes as grey; see `appearance`."""
    return _color(scan)[:, :1] * 4


def _place_in_voxel(scan: Voxelized) -> Tensor:
    """From -1 to 1. It gives back the shape that the grid rounds away."""
    in_cells = (scan.positions / scan.size).add_(WALL_SHIFT)
    cells = decode(scan.cells.keys)
    # The grid's corner is a whole number of cells from the origin.
    corner = (in_cells[:1] - cells[:1] - 0.5).div(2).round() * 2
    return in_cells.sub_(cells.add_(corner.int())).mul_(2).sub_(1).clamp_(-1, 1)


def _roughness(scan: Voxelized) -> Tensor:
    """The vertical spread of a voxel's points, which tells low plants from ground."""
    mean_height = scan.positions[:, 2].index_select(0, scan.cells.cell_of_item)
    return scan.cells.means(mean_height.sub_(scan.points[:, 2]).abs_()[:, None]) * (8 / scan.size)


def _heights(scan: Voxelized, scales: int = 3) -> Tensor:
    """Height above the lowest voxel within about 3, 12 and 48 voxels in plan, on a log scale.

    Local minima follow a hillside, where one ground level for the scan would not.
    """
    height = scan.positions[:, 2]
    heights = scan.positions.new_empty(len(scan.cells), scales)
    # Cubes of 2x2x2 voxels first: they are runs of the sorted keys, and leave fewer to sort.
    cubes = Cells.of_sorted_keys(scan.cells.keys, 1)
    keys = cubes.keys & ~Z_BITS
    column = cubes.cell_of_item
    lowest = fit_boxes(scan.positions, cubes.starts)[:, 2].contiguous()
    del cubes
    for index, levels_up in enumerate((0, 2, 2)[:scales]):
        columns = Cells.of_keys(keys >> 3 * levels_up)
        owner = columns.cell_of_item
        lowest = lowest.new_full((len(columns) + 1,), torch.inf).scatter_reduce_(
            0, owner.long(), lowest[: len(owner)], "amin"
        )  # the spare last entry answers for the -1 of an empty neighbour
        keys = columns.keys
        column = owner.index_select(0, column)
        around = reduce(torch.minimum, (lowest[tap] for tap in neighbour_map(keys)[1::3]))
        torch.sub(height, around.index_select(0, column), out=heights[:, index])
    return heights.div_(scan.size).log1p_().div_(2)


FEATURES: dict[str, tuple[int, Callable[[Voxelized], Tensor]]] = {
    "constant": (1, _constant),
    "place_in_voxel": (3, _place_in_voxel),
    "position": (3, lambda scan: scan.positions),
    "color": (3, _color),
    "roughness": (1, _roughness),
    "heights": (3, _heights),
    "near_heights": (2, partial(_heights, scales=2)),
    "tones": (4, _tones),
    "intensity": (1, _intensity),
    "grey": (1, _intensity),  # in training, whose scenes have only colours
}


def appearance(scan: Scan, names: Sequence[str]) -> NDArray[np.uint8] | None:
    """(n, 3): what these features read as `Voxelized.colors`, if the scan has it."""
    if "intensity" not in names:
        return scan.colors if needed_field(names) else None
    if scan.intensity is None:
        return None
    # Every scanner has a scale of its own, so the scan's median becomes mid-grey.
    values = np.nan_to_num(scan.intensity.astype(np.float32))
    values -= values.min(initial=0)
    middle = np.median(values[values > 0])
    return np.repeat((values / (values + middle) * 255).astype(np.uint8)[:, None], 3, axis=1)


def needed_field(names: Sequence[str]) -> str | None:
    """What a scan must have for these features, besides its points."""
    return next((FIELDS[name] for name in names if name in FIELDS), None)


def feature_width(names: Sequence[str]) -> int:
    return sum(FEATURES[name][0] for name in names)


def input_features(scan: Voxelized, names: Sequence[str]) -> Tensor:
    """(voxels, width) float32; for a very large scan float16, if no coordinate is among them."""
    is_half = len(scan.cells) > HALF_PRECISION_FROM and "position" not in names
    kind = torch.half if is_half else torch.float32
    return torch.cat([FEATURES[name][1](scan).to(kind) for name in names], dim=1)
