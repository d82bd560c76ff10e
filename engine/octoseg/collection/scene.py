"""A folder of labelled tiles, or of tiles with projects, as one labelled scene."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from octoseg.collection.collection import members_of
from octoseg.errors import ScanError
from octoseg.formats.tiles import SCENE, join
from octoseg.inventory.edge import LABELLED_APART
from octoseg.inventory.scene import check_adjoining
from octoseg.labels.labels import Labels
from octoseg.labels.schema import Schema
from octoseg.progress import Tick, no_tick, part_of
from octoseg.project.project import read_with_labels
from octoseg.scan.scan import Scan


def read_as_scene(
    path: Path, schema: Schema | None = None, tick: Tick = no_tick
) -> tuple[Scan, Labels | None]:
    """Tiles that were labelled together keep their ids. Others' ids follow on from each other."""
    members = members_of(path)
    tiles = []
    parts = []
    for index, member in enumerate(members):
        source = member.project if member.project.exists() else member.scan
        share = part_of(tick, index / len(members), (index + 1) / len(members))
        tile, labels = read_with_labels(source, schema=schema, tick=share)
        if labels is None:
            raise ScanError(f"{source}: has no labels from Octoseg")
        tiles.append(tile)
        parts.append(labels)
    if len(tiles) == 1:
        return tiles[0], parts[0]
    scene = join(tiles)
    if len({tile.frame for tile in tiles}) == 1:
        scene = scene.in_frame(tiles[0].frame)
    is_one_run = len({tile.remarks.get(SCENE, id(tile)) for tile in tiles}) == 1
    if not is_one_run:
        check_adjoining(scene, advice="export them one by one")
    has_projects = any(part.project_id for part in parts)
    share_ids = is_one_run and not has_projects
    if not share_ids:
        scene = replace(scene, remarks={LABELLED_APART: True})
    return scene, _joined(parts, share_ids=share_ids)


def _joined(parts: list[Labels], share_ids: bool) -> Labels:
    names = {known[0]: known for part in parts for known in part.all_names}
    classes = tuple(names)
    steps = np.cumsum([0, *(int(part.instance.max()) * (not share_ids) for part in parts)])
    projects = " ".join(part.project_id or "" for part in parts).strip()
    return Labels(
        instance=np.concatenate(
            [p.instance + step * (p.instance > 0) for p, step in zip(parts, steps, strict=False)],
            dtype=np.int32,
        ),
        semantic=np.concatenate(
            [np.array(list(map(classes.index, p.classes)), np.int32)[p.semantic] for p in parts]
        ),
        confidence=np.concatenate([part.confidence for part in parts]),
        classes=classes,
        reviewed=np.concatenate(
            [
                np.zeros(len(p.instance), np.uint8) if p.reviewed is None else p.reviewed
                for p in parts
            ]
        ),
        project_id=hashlib.sha256(projects.encode()).hexdigest()[:32] if projects else None,
        former_names=tuple(known[:0:-1] for known in names.values()),
    )
