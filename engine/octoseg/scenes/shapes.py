"""Triangle meshes, as (triangles, 3, 3) arrays in metres with z up."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.scenes.rng import Rng

type Mesh = NDArray[np.floating]
type Points = NDArray[np.floating]
Span = tuple[float, float]


def sheet(grid: Points) -> Mesh:
    """The surface through a (rows, columns, 3) grid of points."""
    a = grid[:-1, :-1]
    b = grid[1:, :-1]
    c = grid[1:, 1:]
    d = grid[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def loft(rings: ArrayLike) -> Mesh:
    """The closed surface through (rings, corners, 3) convex rings."""
    stack = np.asarray(rings, dtype=float)
    first, last = (np.broadcast_to(ring.mean(axis=0), ring.shape) for ring in stack[[0, -1]])
    grid = np.concatenate([[first], stack, [last]])
    return sheet(np.concatenate([grid, grid[:, :1]], axis=1))


_CUBE_FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]]
_CUBE = np.array(list(product((0.0, 1.0), repeat=3)))[
    np.array(_CUBE_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
]


def box(x: Span, y: Span, z: Span) -> Mesh:
    return _CUBE * (x[1] - x[0], y[1] - y[0], z[1] - z[0]) + (x[0], y[0], z[0])


def centred(length: float, middle: float = 0.0) -> Span:
    return middle - length / 2, middle + length / 2


def outline(
    width: float, depth: float, z: float, roundness: float = 1.0, corners: int = 16
) -> Points:
    """A ring: an ellipse at roundness 1, a rectangle near 0."""
    angles = (np.arange(corners) + 0.5) * (2 * math.pi / corners)
    ring = np.stack([np.cos(angles), np.sin(angles), np.ones(corners)], axis=1)
    return np.sign(ring) * np.abs(ring) ** roundness * (width / 2, depth / 2, z)


def slab(width: float, depth: float, z: Span, roundness: float = 1.0, taper: float = 1.0) -> Mesh:
    """An upright prism on an `outline`; `taper` scales its foot."""
    foot = outline(width * taper, depth * taper, z[0], roundness)
    return loft([foot, outline(width, depth, z[1], roundness)])


def _sphere(bands: int, sectors: int) -> Mesh:
    latitudes, longitudes = np.meshgrid(
        np.linspace(-math.pi / 2, math.pi / 2, bands + 1),
        np.linspace(0, 2 * math.pi, sectors + 1),
        indexing="ij",
    )
    radii = np.cos(latitudes)
    corners = [radii * np.cos(longitudes), radii * np.sin(longitudes), np.sin(latitudes)]
    return sheet(np.stack(corners, axis=2).round(9))


_SPHERE = _sphere(bands=8, sectors=16)
_COARSE_SPHERE = _sphere(bands=6, sectors=8)


def cushion(x: Span, y: Span, z: Span, roundness: float = 0.35, is_coarse: bool = False) -> Mesh:
    """A box with soft edges; an ellipsoid at roundness 1."""
    sphere = _COARSE_SPHERE if is_coarse else _SPHERE
    low, high = np.array([x, y, z]).T
    return (
        np.asarray(np.sign(sphere) * np.abs(sphere) ** roundness * (high - low) + (high + low)) / 2
    )


_ROD_RING = outline(2, 2, 0, corners=5)[:, :2]
_ROD_FACES = sheet(np.arange(10.0).reshape(2, 5, 1)[:, [0, 1, 2, 3, 4, 0]].repeat(3, axis=2))
_ROD_CORNERS = _ROD_FACES[..., 0].astype(int)


def rod(start: Sequence[float] | Points, end: Sequence[float] | Points, radius: float) -> Mesh:
    x, y, z = (b - a for a, b in zip(start, end, strict=True))
    heading = math.atan2(y, x)
    pitch = math.atan2(z, math.hypot(x, y))
    cos = math.cos(heading)
    sin = math.sin(heading)
    rise = math.sin(pitch)
    ring = _ROD_RING @ [[-sin, cos, 0], [-rise * cos, -rise * sin, math.cos(pitch)]] * radius
    return np.asarray(np.concatenate([ring + start, ring + end])[_ROD_CORNERS])


def flakes(rng: Rng, centres: Points, size: float) -> Mesh:
    """A small triangle at each centre, facing anywhere: leaves. Its mean area is about size²."""
    corners = rng.standard_normal((len(centres), 3, 3), dtype=np.float32) * (size * 0.76)
    return np.asarray(
        corners - corners.mean(axis=1, keepdims=True) + centres[:, None].astype(np.float32)
    )


def directions(rng: Rng, count: int) -> Points:
    vectors = rng.standard_normal((count, 3), dtype=np.float32)
    return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None])


def joined(meshes: Sequence[Mesh]) -> Mesh:
    return np.concatenate(meshes) if meshes else np.empty((0, 3, 3))


def turn(angle: float, axis: int = 2) -> Points:
    """The matrix that, multiplied from the right, turns row vectors about an axis."""
    matrix = np.eye(3)
    a = (axis + 1) % 3
    b = (axis + 2) % 3
    matrix[a, a] = matrix[b, b] = math.cos(angle)
    matrix[a, b] = math.sin(angle)
    matrix[b, a] = -math.sin(angle)
    return matrix


def moved(
    mesh: Mesh, x: float = 0, y: float = 0, z: float = 0, angle: float = 0, axis: int = 2
) -> Mesh:
    """Turned about an axis through the origin, then shifted."""
    turned = (mesh.reshape(-1, 3) @ turn(angle, axis)).reshape(mesh.shape) if angle else mesh
    return turned + (x, y, z)


def extent(mesh: Mesh) -> Points:
    """The lowest and highest corner, (2, 3)."""
    axes = np.ascontiguousarray(mesh.reshape(-1, 3).T)
    return np.array([axes.min(axis=1), axes.max(axis=1)])


def width_of(mesh: Mesh) -> float:
    return float(np.ptp(mesh[..., 0]))


def waves(rng: Rng, points: Points, wavelength: float, height: float) -> Points:
    """A smooth random displacement of (n, 3) points, of about `height` on each axis."""
    frequencies = rng.standard_normal((3, 6), dtype=np.float32) * np.float32(4 / wavelength)
    phases = rng.random(6, dtype=np.float32) * 7
    mixing = rng.standard_normal((6, 3), dtype=np.float32) * np.float32(height * 0.58)
    return np.asarray(np.sin(points.astype(np.float32) @ frequencies + phases) @ mixing)


def crumpled(rng: Rng, mesh: Mesh, wavelength: float, height: float) -> Mesh:
    return mesh + waves(rng, mesh.reshape(-1, 3), wavelength, height).reshape(mesh.shape)
