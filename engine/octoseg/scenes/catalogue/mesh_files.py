"""Meshes named `CLASS__SOURCE__NAME.ply`: in metres, with z up, facing along either level axis."""

import math
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from octoseg.errors import OctosegError
from octoseg.scenes.shapes import Mesh, extent, moved

HIGH_BACKED = ("chair", "sofa", "bed", "toilet", "sink")
CLASSES = (*HIGH_BACKED, "table", "cabinet", "shelf", "screen", "appliance", "bathtub", "object")


def read_mesh_file(path: Path) -> tuple[str, Mesh]:
    """Its class, and the mesh standing on the origin and facing -y."""
    name = path.stem.split("__")[0]
    if name == "clutter":
        is_screen = re.search(r"screen|television|__tv", path.stem, re.IGNORECASE)
        name = "screen" if is_screen else "object"
    if name not in CLASSES:
        raise OctosegError(f"{path}: the name must begin with one of {', '.join(CLASSES)}")
    with path.open("rb") as file:
        mesh = read_triangles(file, file_type="ply", title=str(path))
    low, high = extent(mesh)
    mesh = mesh - (low + (high - low) * (0.5, 0.5, 0))
    turns = [moved(mesh, angle=quarter * math.pi / 2) for quarter in range(4)]
    mesh = max(turns, key=_high_back if name in HIGH_BACKED else _flat_back)
    # A screen's flat side is its front.
    return name, moved(mesh, angle=math.pi) if name == "screen" else mesh


def read_triangles(file: BinaryIO, file_type: str, title: str) -> Mesh:
    try:
        import trimesh
    except ImportError as error:
        raise OctosegError('reading furniture needs trimesh: pip install ".[furniture]"') from error
    try:
        mesh = np.asarray(trimesh.load_mesh(file, file_type=file_type, process=False).triangles)
    except (ValueError, IndexError, KeyError) as error:
        raise OctosegError(f"{title}: cannot be read as a mesh ({error})") from error
    if not len(mesh):
        raise OctosegError(f"{title}: holds no triangles")
    return mesh


def _areas(mesh: Mesh) -> Mesh:
    normals = np.cross(mesh[:, 1] - mesh[:, 0], mesh[:, 2] - mesh[:, 0])
    return np.asarray(np.linalg.norm(normals, axis=1) / 2)


def _high_back(mesh: Mesh) -> float:
    """How far towards +y the upper part lies. For a piece without a back, how wide it is."""
    width, depth, height = np.ptp(extent(mesh), axis=0)
    middles = mesh.mean(axis=1)
    weights = _areas(mesh) * (middles[:, 2] / height) ** 6
    return float(weights @ middles[:, 1] / weights.sum() / depth + 0.02 * width / depth)


def _flat_back(mesh: Mesh) -> float:
    """Favours a long side at +y, and of the two the one with more surface right at the edge."""
    width, depth, _ = np.ptp(extent(mesh), axis=0)
    areas = _areas(mesh)
    at_back = mesh[:, :, 1].min(axis=1) > depth / 2 - 0.015
    return float(areas[at_back].sum() / areas.sum() + (width > 1.2 * depth))
