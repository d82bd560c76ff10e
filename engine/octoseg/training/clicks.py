"""Trains the networks behind click to object: python -m octoseg.training.clicks OUTPUT [FURNITURE]

Clicks are simulated on generated scenes. Many of those are of the wrong size, or go to the generic
model, so that the networks also meet objects which the model gets wrong or does not know.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.spatial import KDTree
from scipy.special import expit
from torch import nn

from octoseg.models.base import Network
from octoseg.models.files import load_model
from octoseg.ops import radius_components
from octoseg.pipeline.picking.masker import INSIDE_PATH, MEMBER_INPUTS, OUTSIDE_PATH, ObjectMasker
from octoseg.pipeline.picking.networks import ClickNetworks, Perceptron, Table
from octoseg.pipeline.picking.patches import BACKDROPS, BORDER_INPUTS, PLACE, Patches
from octoseg.pipeline.segmenter import Segmenter
from octoseg.registry import DOMAINS, GENERIC, METHODS
from octoseg.safe_write import replacing
from octoseg.scan.scan import Scan
from octoseg.scenes.catalogue import Catalogue, read_catalogue
from octoseg.scenes.generators import generator_of, preset_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import waves
from octoseg.training.augmentation import augmented

SCENES = 280
ROUNDS = 4
OBJECTS_A_SCENE = 5
CLICKS = 7
LINKS_A_SCENE = 6000
PATCHES_A_CLICK = 160
MIN_PATCHES = 12
BORDER_WIDTHS = (24, 12)
MEMBER_WIDTHS = (48, 24)
ENSEMBLE = 3


class Case(NamedTuple):
    patches: Patches
    truth: NDArray[np.int64]  # each patch's object; a backdrop's class, negated


class Rows(NamedTuple):
    inputs: Table  # (inputs, rows)
    wanted: NDArray[np.bool_]
    weights: NDArray[np.floating[Any]]


def train_networks(
    catalogue: Catalogue, scenes: int = SCENES, rounds: int = ROUNDS
) -> ClickNetworks:
    """Each round's clicks correct the errors of the round before."""
    torch.manual_seed(0)
    rng = Rng(0)
    cases = [_case(Rng(1, index), catalogue) for index in range(scenes)]
    border = _fit([_link_rows(rng, case) for case in cases], BORDER_WIDTHS, passes=4)
    member = Perceptron([np.zeros((1, MEMBER_INPUTS + 1), np.float32)])
    member.layers[0][0, [INSIDE_PATH, OUTSIDE_PATH, -1]] = -2, 1, 1  # to begin with, what is nearer
    rows: list[Rows] = []
    for _ in range(rounds):
        networks = ClickNetworks(border, member)
        rows += [found for case in cases for found in _click_rows(rng, case, networks)]
        member = _fit(rows, MEMBER_WIDTHS, passes=5)
    others = (_fit(rows, MEMBER_WIDTHS, passes=5) for _ in range(ENSEMBLE - 1))
    return ClickNetworks(border, _averaged([member, *others]))


def _averaged(ensemble: list[Perceptron]) -> Perceptron:
    """As one wider network. A single one changes its mind too much from click to click."""
    layers = []
    for depth, peers in enumerate(zip(*(net.layers for net in ensemble), strict=True)):
        weights = [layer[:, :-1] for layer in peers]
        joined = block_diag(*weights) if depth else np.vstack(weights)
        layers.append(np.column_stack([joined, np.concatenate([layer[:, -1] for layer in peers])]))
    return Perceptron([*layers[:-1], layers[-1].mean(axis=0, keepdims=True)])


def deepest_error(places: Table, is_wanted: NDArray[np.bool_], is_taken: NDArray[np.bool_]) -> int:
    """The wrong one of (n, 3) places that is furthest from any that is not wrong in its way."""
    depths = np.zeros(len(places))
    for is_wrong in (is_wanted & ~is_taken, is_taken & ~is_wanted):
        if is_wrong.any():
            low = places[is_wrong].min(axis=0)
            high = places[is_wrong].max(axis=0)
            is_near = (np.abs(places - (low + high) / 2) <= (high - low).max()).all(axis=1)
            others = places[~is_wrong & is_near]
            tree = KDTree(others if len(others) else [high + 1], balanced_tree=False)
            depths[is_wrong] = tree.query(places[is_wrong])[0] + 1e-9
    return int(depths.argmax())


def _case(rng: Rng, catalogue: Catalogue) -> Case:
    domain = rng.weighted({name: generator_of(name).click_training_weight for name in DOMAINS})
    generator = generator_of(domain)
    size = preset_of(domain).voxel_size
    while len(scene := generator.training_scene(rng, catalogue)) < 5000:
        pass
    is_backdrop = np.array([False, *(entry.name in BACKDROPS for entry in generator.classes)])[
        scene.semantic
    ]
    is_loose = (scene.instance == 0) & ~is_backdrop
    truth = scene.instance.copy()
    truth[is_loose] = truth.max() + 1 + radius_components(scene.points[is_loose], 1.2 * size)
    truth[is_backdrop] = -scene.semantic[is_backdrop]
    scene = augmented(rng, replace(scene, instance=truth), size)
    points: Any = scene.points
    if rng.chance(0.75):
        points = points * np.exp(rng.uniform(-0.25, 0.25, 3) + rng.around(0.3))
        points = points + waves(rng, points, 15 * size, rng.between(0, 0.9) * size)
    model = GENERIC if rng.chance(0.08) else _with_biased_classes(rng, domain)
    untrained = Perceptron([np.zeros((1, BORDER_INPUTS + 1), np.float32)])
    segmenter = Segmenter(Scan.of_points(points), model)
    region = segmenter.picker(networks=ClickNetworks(border=untrained, member=untrained)).region
    assert region is not None
    middles = region.sizes.cumsum() - (region.sizes + 1) // 2
    return Case(region.masker.patches, scene.instance[region.points[middles]].astype(np.int64))


def _with_biased_classes(rng: Rng, domain: str) -> Network:
    """On real scans a model often takes part of an object for the wall behind it."""
    network = load_model(domain, rng.pick(list(METHODS)))
    leanings = [(entry.name in BACKDROPS) + rng.normal(0, 0.4) for entry in network.spec.classes]
    with torch.no_grad():
        network.semantic_head[-1].bias += torch.tensor(leanings) * rng.pick([0, 0, 1.5, 3, 4])  # type: ignore[operator]
    return network


def _link_rows(rng: Rng, case: Case) -> Rows:
    first, second = case.truth[case.patches.pairs]
    links = rng.permutation(np.flatnonzero((first > 0) | (second > 0)))[:LINKS_A_SCENE]
    return Rows(case.patches.link_inputs(links), (first != second)[links], np.ones(len(links)))


def _click_rows(rng: Rng, case: Case, networks: ClickNetworks) -> Iterator[Rows]:
    masker = ObjectMasker(case.patches, networks)
    places = case.patches.features[PLACE].T
    sizes = np.bincount(case.truth.clip(0))[1:]
    odds = np.minimum(sizes, 600) ** 0.8 * (sizes >= MIN_PATCHES)
    count = min(OBJECTS_A_SCENE, int(np.count_nonzero(odds)))
    for number in rng.choice(len(sizes), count, False, odds / odds.sum()) if count else ():
        is_wanted = case.truth == number + 1
        is_taken = np.zeros(len(places), dtype=bool)
        if rng.chance(0.12):  # the user's object is two of the generator's
            away = np.linalg.norm(places - places[is_wanted].mean(axis=0), axis=1)
            others = np.flatnonzero((case.truth > 0) & ~is_wanted)
            nearest = others[away[others].argsort()[:400]]
            is_wanted |= np.isin(case.truth, case.truth[rng.permutation(nearest)[:1]])
        size = is_wanted.sum()
        clicks: tuple[list[int], list[int]] = ([], [])
        for _ in range(CLICKS):
            errors = np.flatnonzero(is_wanted != is_taken)
            if len(errors) <= size * 0.06 * rng.random():  # the user is content
                break
            is_careless = rng.chance(0.2)
            click = (
                rng.choice(errors) if is_careless else deepest_error(places, is_wanted, is_taken)
            )
            clicks[not is_wanted[click]].append(int(click))
            near, inputs = masker.inputs(*clicks)
            # Mostly the doubtful patches, weighted so that an error counts as it does in IoU.
            wrongness = np.abs(expit(networks.member(inputs)) - is_wanted[near]) + 0.03
            chances = np.minimum(wrongness * (PATCHES_A_CLICK / wrongness.sum()), 1)
            kept = rng.random(len(near)) < chances
            yield Rows(inputs[:, kept], is_wanted[near[kept]], 1 / chances[kept] / size)
            is_taken[:] = False
            is_taken[masker.members(*clicks)] = True


def _fit(parts: list[Rows], widths: tuple[int, ...], passes: int) -> Perceptron:
    inputs, wanted, weights = (
        torch.from_numpy(np.concatenate([part.T for part in column])).float()
        for column in zip(*parts, strict=True)
    )
    mean = inputs.mean(dim=0)
    spread = inputs.std(dim=0) + 0.05
    weights = weights / weights.mean()
    layers = [nn.Linear(*pair) for pair in pairwise([inputs.shape[1], *widths, 1])]
    network = nn.Sequential(*(part for layer in layers for part in (nn.ReLU(), layer)))[1:]
    batches = [rows for _ in range(passes) for rows in torch.randperm(len(wanted)).split(1024)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, len(batches) + 1)
    for rows in batches:
        logits = network((inputs[rows] - mean) / spread)[:, 0]
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(
            logits, wanted[rows], weights[rows]
        ).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        layers[0].weight.div_(spread)
        layers[0].bias.sub_(layers[0].weight @ mean)
        return Perceptron(
            [torch.column_stack([layer.weight, layer.bias]).numpy() for layer in layers]
        )


if __name__ == "__main__":
    furniture = read_catalogue(Path(sys.argv[2])) if sys.argv[2:] else Catalogue()
    with replacing(Path(sys.argv[1])) as stream:
        stream.write(train_networks(furniture).as_bytes())
