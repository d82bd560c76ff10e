"""A view as voxels, with all that the click network is told about each."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from torch import Tensor

from octoseg.models.features import Voxelized, input_features
from octoseg.ops import knn
from octoseg.ops.cells import WALL_SHIFT, Cells
from octoseg.ops.morton import cell_keys
from octoseg.pipeline.picking.hints import HINT_WIDTH, Hints
from octoseg.pipeline.picking.sites import Indices, Sites
from octoseg.pipeline.picking.views import GRID_CORNER, Clicks, Mask, View

SHAPE_FEATURES = ("constant", "place_in_voxel")
INPUT_WIDTH = 19 + HINT_WIDTH
# These two bound a click's time.
MAX_SITES = 60_000
MAX_VOXELS = 9_000
NEIGHBOURS = 9
LINK_REACH = 3.0  # voxels
FAR = 80.0


@dataclass(frozen=True)
class Crop:
    view: View
    sites: Indices
    keys: Tensor  # (voxels,) sorted
    centres: Tensor  # (voxels, 3) as `View.in_voxels` gives them
    inputs: Tensor  # (voxels, INPUT_WIDTH)

    def mask(self, planes: Tensor) -> Mask:
        return Mask(view=self.view, keys=self.keys, centres=self.centres, planes=planes)


def crop_of(
    sites: Sites, view: View, clicks: Clicks, *, last: Mask | None, hints: Hints | None
) -> Crop:
    chosen = np.concatenate([sites.inside(view.box, most=MAX_SITES), clicks.inside])
    positions = sites.positions_of(chosen)
    while True:
        places = view.in_voxels(positions)
        cells = Cells.of_keys(cell_keys(places, GRID_CORNER, 1.0))
        if len(cells) <= MAX_VOXELS:
            break
        view = replace(view, voxel_size=view.voxel_size * (1.1 * len(cells) / MAX_VOXELS) ** 0.5)
    centres = cells.means(places)
    voxelized = Voxelized(places, None, cells, positions=centres - WALL_SHIFT, size=1.0)
    neighbours, lengths = knn(centres, NEIGHBOURS, LINK_REACH)
    itself = torch.arange(len(cells), dtype=torch.int32)[:, None]
    neighbours = torch.where(neighbours < 0, itself, neighbours)
    graph = csr_array(
        (
            lengths.clamp(max=FAR).double().numpy().ravel(),
            neighbours.numpy().ravel(),
            np.arange(0, neighbours.numel() + 1, NEIGHBOURS, dtype=np.int32),
        ),
        shape=(len(cells), len(cells)),
    )
    inside = view.in_voxels(sites.positions[list(clicks.inside)])
    outside = view.in_voxels(sites.positions[list(clicks.outside)])
    to_inside, path_inside = _distances(centres, inside, graph)
    to_outside, path_outside = _distances(centres, outside, graph)
    was_taken = torch.zeros(len(cells))
    if last is not None:
        was_taken = (last.logits(positions[cells.first_items]) / 2).tanh()
    hinted = torch.zeros(len(cells), HINT_WIDTH)
    if hints is not None:
        hinted = hints.inputs(chosen[cells.first_items.numpy()], clicks)
    ones = torch.ones(len(cells))
    columns = [
        input_features(voxelized, SHAPE_FEATURES),
        *(3 * (-distance.square() / 6).exp() for distance in (to_inside, to_outside)),
        *(2 * (-distance / 10).exp() for distance in (to_inside, to_outside)),
        *(2 * (-path / 16).exp() for path in (path_inside, path_outside)),
        ((path_outside - path_inside) / 6).tanh(),
        ((centres[:, 2] - inside[0, 2]) / 10).tanh(),
        was_taken,
        ones * np.log(view.voxel_size / sites.voxel_size).clip(-1.5, 1.5),
        ones * min(np.log(len(inside) + len(outside)), 2) / 2,
        _color_inputs(sites.colors_of(chosen), cells, neighbours, clicks=len(inside)),
        hinted,
    ]
    return Crop(view, chosen, cells.keys, centres, inputs=torch.column_stack(columns))


def _distances(centres: Tensor, clicks: Tensor, graph: csr_array) -> tuple[Tensor, Tensor]:
    """From each voxel to the nearest click: in a straight line, and along the surface."""
    if len(clicks) == 0:
        far = torch.full((len(centres),), FAR)
        return far, far
    straight = torch.cdist(clicks, centres)
    gaps, voxels = straight.min(dim=1)
    paths = dijkstra(graph, indices=voxels[gaps < LINK_REACH].numpy(), limit=FAR, min_only=True)
    return straight.amin(dim=0), torch.from_numpy(paths).float().clamp(max=FAR)


def _color_inputs(colors: Tensor | None, cells: Cells, neighbours: Tensor, clicks: int) -> Tensor:
    """Differences only, since made-up colours teach nothing else. The clicks' colours are last."""
    if colors is None:
        return torch.zeros(len(cells), 4)
    means = cells.means(colors)
    brightness = means.mean(dim=1, keepdim=True) + 0.06
    tones = torch.cat([(means + 0.06) / brightness, brightness.log() / 2], dim=1)
    steps = tones - tones[cells.cell_of_item[-clicks:]][:, None]
    differences = [
        steps[..., :3].norm(dim=2).amin(dim=0),
        steps[..., 3].abs().amin(dim=0),
        (tones[neighbours].mean(dim=1) - tones).norm(dim=1) * 3,
    ]
    return torch.column_stack([torch.ones(len(cells)), *((3 * row).tanh() for row in differences)])
