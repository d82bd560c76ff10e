"""Ready-made meshes, an optional source of variety for the generators."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from octoseg.errors import OctosegError
from octoseg.scenes.catalogue.mesh_files import read_mesh_file
from octoseg.scenes.catalogue.sweet_home import read_library
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, extent

# Sensors see 5 cm or so, and every triangle costs time in each scene that holds it.
MAX_TRIANGLES = {"small": 300, "small appliance": 300, "screen": 400, "chair": 1000, "large": 1200}
USUAL_MAX_TRIANGLES = 2500


@dataclass(frozen=True)
class Catalogue:
    """Meshes by kind, standing on the origin and facing -y. May be empty."""

    meshes: Mapping[str, list[Mesh]] = field(default_factory=dict)

    def draw(self, rng: Rng, kind: str, share: float) -> Mesh | None:
        """With chance `share`, a mesh of this kind, stretched a little."""
        if kind not in self.meshes or not rng.chance(share):
            return None
        return np.asarray(rng.pick(self.meshes[kind]) * rng.uniform(0.88, 1.12, 3))


def read_catalogue(*folders: Path) -> Catalogue:
    """From Sweet Home 3D libraries (`.sh3f`) and files named `CLASS__SOURCE__NAME.ply`."""
    meshes = defaultdict(list)
    for folder in folders:
        libraries = sorted(folder.glob("*.sh3f"))
        files = sorted(folder.glob("*__*.ply"))
        if not libraries and not files:
            raise OctosegError(
                f"{folder}: holds no .sh3f furniture library and no CLASS__SOURCE__NAME.ply mesh"
            )
        pieces = [piece for library in libraries for piece in read_library(library)]
        pieces += [read_mesh_file(path) for path in files]
        for name, mesh in pieces:
            if kind := _kind(name, mesh):
                meshes[kind].append(_simplified(mesh, MAX_TRIANGLES.get(kind, USUAL_MAX_TRIANGLES)))
    return Catalogue(dict(meshes))


def _kind(name: str, mesh: Mesh) -> str | None:
    """Splits a class by size, since that decides where a piece can stand. None drops it."""
    width, depth, height = np.ptp(extent(mesh), axis=0)
    if name == "object":
        longest = max(width, depth, height)
        return None if not 0.15 < longest < 2.2 else "small" if longest < 0.6 else "large"
    if name == "chair" and width > 0.7:
        return "bench" if width > 1.6 * depth else "armchair"
    if name == "table" and height < 0.65:
        return "low table"
    if name == "appliance" and height < 0.55:
        return "small appliance" if height > 0.12 else None
    if name == "sink":
        # A lone bowl hangs at an unknown height, and a broad foot is a cabinet.
        foot = mesh[mesh[..., 2] < 0.3]
        return name if height > 0.65 and np.ptp(foot[:, 0]) < 0.7 * width else None
    return name


def _simplified(mesh: Mesh, triangles: int) -> Mesh:
    """Merge nearby corners until no more than `triangles` are left."""
    cell = 0.012
    corners = mesh.reshape(-1, 3)
    corner_numbers = np.arange(len(corners)).reshape(-1, 3)
    while len(corner_numbers) > triangles:
        codes = np.floor(corners / cell).astype(np.int64) @ [1, 2**20, 2**40]
        _, first, merged = np.unique(codes, return_index=True, return_inverse=True)
        faces = np.sort(merged[corner_numbers], axis=1)
        faces = faces[(np.diff(faces, axis=1) > 0).all(axis=1)]
        corner_numbers = faces[np.unique(faces @ [1, 2**21, 2**42], return_index=True)[1]]
        corners = corners[first]
        cell = cell * 1.3
    return corners[corner_numbers].astype(np.float32)
