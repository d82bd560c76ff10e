"""One object among patches, as the clicks so far describe it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from octoseg.pipeline.picking.networks import ClickNetworks, Table
from octoseg.pipeline.picking.patches import INSTANCE, NORMAL, PLACE, UNARY, Patches, contrasts

LONGEST_PATH = 50.0  # from a click; nothing further off is asked about, unless of its instance
# Stands in for a missing click.
UNLIKE = np.array([4, 3, 4, 1.5, 2, 1, 1, 4, 3], np.float32)[:, None]
MEMBER_INPUTS = 53  # the rows of the member network's inputs; two of them:
INSIDE_PATH = 16
OUTSIDE_PATH = 25
SURE = 4.0
BLENDS = 2
LEAST_LOGIT = -0.35  # IoU gains from a patch whose chance is over half the IoU

Indices = NDArray[np.intp]


class ObjectMasker:
    def __init__(self, patches: Patches, networks: ClickNetworks) -> None:
        self.patches = patches
        self._member_network = networks.member
        borders = patches.border_chances(networks.border)
        self._graph = patches.graph(patches.path_costs(borders))
        self._ties = patches.graph((1 - borders) ** 4)
        self._tie_sums = self._ties.sum(axis=1) + 1
        self._paths: dict[int, Table] = {}  # from each recent click

    def members(self, inside: Sequence[int], outside: Sequence[int]) -> Indices:
        """The patches of the object on which the patches `inside` lie, and `outside` do not."""
        near, inputs = self.inputs(inside, outside)
        logits = np.full(len(self.patches), -SURE)
        logits[near] = self._member_network(inputs).clip(-SURE, SURE)
        for _ in range(BLENDS):  # with the neighbours that no border parts it from
            logits[list(outside)] = -SURE
            logits[list(inside)] = SURE
            logits = (self._ties @ logits + logits) / self._tie_sums
        logits[list(outside)] = -SURE
        logits[list(inside)] = SURE
        return np.flatnonzero(logits > LEAST_LOGIT)

    def inputs(self, inside: Sequence[int], outside: Sequence[int]) -> tuple[Indices, Table]:
        """The patches that are worth asking about, and a column of what is known of each."""
        features = self.patches.features
        self._paths = {click: self._paths_from(click) for click in (*inside, *outside)}
        is_near = np.zeros(len(self.patches), dtype=bool)
        for click in inside:
            is_near |= self._paths[click] < LONGEST_PATH
            is_near |= features[INSTANCE] == features[INSTANCE, click]
        near = np.flatnonzero(is_near)
        nearby = features.take(near, axis=1)

        def likeness(click: int) -> Table:
            path = np.log1p(np.minimum(self._paths[click][near], LONGEST_PATH * 1.2))
            clicked = features[:, click, None]
            off_plane = np.abs(((nearby[PLACE] - clicked[PLACE]) * clicked[NORMAL]).sum(axis=0))
            return np.vstack(
                [contrasts(nearby, clicked), path, np.log1p(off_plane)], dtype=np.float32
            )

        to_inside, to_outside = (list(map(likeness, clicks)) for clicks in (inside, outside))
        spots = features[PLACE][:, inside]
        low = spots.min(axis=1, keepdims=True)
        high = spots.max(axis=1, keepdims=True)
        beyond = np.maximum(np.maximum(low - nearby[PLACE], nearby[PLACE] - high), 0).max(axis=0)
        counts = np.log1p([len(inside) - 1, len(outside), (high - low).max()], dtype=np.float32)
        constants = np.concatenate([features[UNARY, inside[0]], counts])[:, None]
        rows = [
            to_inside[0],
            np.minimum.reduce(to_inside),
            np.minimum.reduce([np.broadcast_to(UNLIKE, to_inside[0].shape), *to_outside]),
            sum(to_inside[1:], to_inside[0]) / len(inside),
            nearby[UNARY],
            np.tanh((nearby[2] - spots[2, 0]) / 8),
            np.log1p(beyond),
            np.broadcast_to(constants, (len(constants), len(near))),
        ]
        return near, np.vstack(rows)

    def _paths_from(self, click: int) -> Any:
        known = self._paths.get(click)
        return dijkstra(self._graph, indices=click, limit=LONGEST_PATH) if known is None else known
