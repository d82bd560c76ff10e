"""Crops of generated and real scans, described for each direction that could be up."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from octoseg.formats.files import read
from octoseg.frames.frame import DIRECTIONS, Frame, Units
from octoseg.frames.levelling import LEAST_TILT, up_candidates
from octoseg.frames.sampling import main_cluster
from octoseg.frames.shape import Shape
from octoseg.registry import DOMAINS, GENERIC
from octoseg.scan.scan import Scan
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import generator_of
from octoseg.scenes.rng import Rng
from octoseg.training.frame_classifier.crops import VARIETIES, Cloud, Variety, tilt, varied, yaw
from octoseg.training.frame_classifier.others import other, things_on_a_floor

REAL_SHARE = 0.45  # of a domain's examples, if it has real scans
MAX_SCAN_SHARE = 0.15
OTHER_SHARE = 0.12


@dataclass(frozen=True)
class Example:
    features: NDArray[np.float32]  # (candidates, features), the six axes first
    log_lengths: NDArray[np.float32]  # (candidates, lengths), of metres
    up: int  # the true candidate
    domain: str


@dataclass
class Sources:
    generated: dict[str, list[Cloud]] = field(default_factory=dict)  # by domain
    real: dict[str, list[Cloud]] = field(default_factory=dict)
    objects: list[Cloud] = field(default_factory=list)  # single pieces of furniture

    @classmethod
    def gather(cls, rng: Rng, scene_count: int, scans: Mapping[str, Sequence[Path]]) -> "Sources":
        sources = cls()
        for domain in DOMAINS:
            sources.generated[domain] = []
            for _ in range(scene_count):
                scene = generator_of(domain).training_scene(rng, Catalogue())
                sources.generated[domain].append(Cloud.of(rng, scene.points))
                sizes = np.bincount(scene.instance)[1:]
                for index in np.flatnonzero(sizes > 1500) if is_built(domain) else ():
                    sources.objects.append(Cloud.of(rng, scene.points[scene.instance == index + 1]))
        for domain, paths in scans.items():
            sources.real[domain] = [
                Cloud.of(rng, np.delete(scan.local_points, scan.ignored, axis=0))
                for scan in map(_upright_scan, paths)
            ]
        return sources


def is_built(domain: str) -> bool:
    return VARIETIES.get(domain, Variety()).is_built


def examples(rng: Rng, sources: Sources) -> Iterator[Example]:
    """Without end."""
    # Rooms are the harder to stand up, and the only scans that often need it.
    shares = {domain: 1.8 if is_built(domain) else 1.0 for domain in DOMAINS}
    while True:
        domain = GENERIC if rng.chance(OTHER_SHARE) else rng.weighted(shares)
        cloud = _cloud(rng, sources, domain)
        is_tilted = is_built(domain) and rng.chance(0.25)
        degrees = rng.log_between(LEAST_TILT + 2, 60) if is_tilted else 3 * rng.random() ** 3
        turn = (yaw(rng) if rng.chance(0.4) else np.eye(3)) @ tilt(rng, degrees)
        cluster = main_cluster(cloud.points @ turn)
        shape = Shape.of(cluster, count=int(cloud.count))
        zeniths = up_candidates(shape.facets)
        up = int((zeniths @ turn[2]).argmax()) if is_tilted else list(DIRECTIONS).index("z")
        if zeniths[up] @ turn[2] > math.cos(math.radians(LEAST_TILT)):
            features, log_lengths = zip(*map(shape.describe, zeniths), strict=True)
            yield Example(np.array(features, "f4"), np.array(log_lengths, "f4"), up, domain)


def _cloud(rng: Rng, sources: Sources, domain: str) -> Cloud:
    is_real = rng.chance(min(REAL_SHARE, MAX_SCAN_SHARE * len(sources.real.get(domain, ()))))
    if domain == GENERIC and not is_real:
        rooms = [room for name in DOMAINS if is_built(name) for room in sources.generated[name]]
        return other(rng, rooms, sources.objects)
    if is_built(domain) and rng.chance(0.06):
        return things_on_a_floor(rng, sources.objects)
    scenes = (sources.real if is_real else sources.generated)[domain]
    return varied(rng, scenes, VARIETIES.get(domain, Variety()))


def _upright_scan(path: Path) -> Scan:
    """In metres unless the file says otherwise: the last classifier has no say in the next."""
    scan = read(path)
    return scan.in_frame(Frame(scan.stated_units or Units(), scan.stated_up or "z"))
