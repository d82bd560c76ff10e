"""Meshes from Sweet Home 3D furniture libraries (`.sh3f`), an optional source of variety."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from octoseg.errors import OctosegError
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, extent

MAX_TRIANGLES = 2500
Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])

# The first pattern found in "category: name" gives the kind; None drops the piece.
KINDS: list[tuple[str, str | None]] = [
    (
        r"^vehicles:.*(truck|bus|sedan|beetle|focus|leon|peugeot|scenic|suv|chevrolet|van|smart)",
        "vehicle",
    ),
    (
        r"^(doors|staircases)|lying|contemporary living|carpet|rug|tatami|class seat|table tennis",
        None,
    ),
    (
        r"(pool|football|changing) table|table fan|tablet|wheelchair|high chair|baby bed|ottoman",
        "large",
    ),
    (
        r"bedside|wardrobe|cupboard|bookcase|shelves|dresser|tv stand|vanity|locker|: island$",
        "cabinet",
    ),
    (r"upper.*cabinet", None),
    (r"cabinet|: chest$", "cabinet"),
    (r"armchair", "armchair"),
    (r"deck chair|relax chair|beach chair|ryokan|abdominal|opened convertible|air mattress", None),
    (r"workbench|desk$|table$|table with|table on", "table"),
    (r"bench|bank$", "bench"),
    (r"chair|stool", "chair"),
    (r"sofa|couch", "sofa"),
    (r"\bbed$|futon", "bed"),
    (r"^exterior|shower|curtain|railing|fence|container|horse$|fork lift|mezzanine", None),
    (r"^bathroom:.*(toilets|washbasin|bath$|bathtub|bidet|urinal|lavatory)", "fitting"),
    (r"", "thing"),
]


@dataclass(frozen=True)
class Catalogue:
    """Meshes by kind, standing on the origin and facing -y. May be empty."""

    meshes: Mapping[str, list[Mesh]] = field(default_factory=dict)

    def draw(self, rng: Rng, kind: str, share: float) -> Mesh | None:
        """With chance `share`, a mesh of this kind, stretched a little."""
        if kind not in self.meshes or not rng.chance(share):
            return None
        return np.asarray(rng.pick(self.meshes[kind]) * rng.uniform(0.88, 1.12, 3))


def read_catalogue(folder: Path) -> Catalogue:
    libraries = sorted(folder.glob("*.sh3f"))
    if not libraries:
        raise OctosegError(f"{folder}: holds no .sh3f furniture library")
    meshes = defaultdict(list)
    for library in libraries:
        for kind, mesh in _read_library(library):
            meshes[kind].append(mesh)
    return Catalogue(dict(meshes))


def _read_library(path: Path) -> Iterator[tuple[str, Mesh]]:
    try:
        import trimesh
    except ImportError as error:
        raise OctosegError('reading furniture needs trimesh: pip install ".[furniture]"') from error

    entries: dict[str, dict[str, str]] = defaultdict(dict)
    with zipfile.ZipFile(path) as archive:
        listing = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
        for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\r?$", listing, re.MULTILINE):
            entries[number][key] = value
        for entry in entries.values():
            size = np.array([float(entry[side]) for side in ("width", "depth", "height")]) / 100
            kind = _kind(f"{entry['category']}: {entry['name']}".lower(), float(size.max()))
            if kind is None:
                continue
            # Only positions and faces matter, and the rest would take most of the reading time.
            lines = re.findall(
                rb"^[vf] .*\n", archive.read(entry["model"].lstrip("/")), re.MULTILINE
            )
            source = io.BytesIO(re.sub(rb"/\S*", b"", b"".join(lines)))
            loaded = trimesh.load_mesh(source, file_type="obj", process=False)
            rotation = np.array(
                entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), dtype=float
            )
            mesh = np.asarray(loaded.triangles) @ rotation.reshape(3, 3).T @ Y_UP_TO_Z_UP
            low, high = extent(mesh)
            yield (
                kind,
                _simplified(((mesh - low) / np.maximum(high - low, 1e-9) - (0.5, 0.5, 0)) * size),
            )


def _kind(title: str, longest_side: float) -> str | None:
    kind = next(kind for pattern, kind in KINDS if re.search(pattern, title))
    if kind != "thing":
        return kind
    return None if not 0.15 < longest_side < 2.2 else "small" if longest_side < 0.7 else "large"


def _simplified(mesh: Mesh) -> Mesh:
    """Merge nearby corners until few triangles are left."""
    cell = 0.012
    corners = mesh.reshape(-1, 3)
    while len(mesh) > MAX_TRIANGLES:
        codes = np.floor(corners / cell).astype(np.int64) @ [1, 2**20, 2**40]
        _, first, merged = np.unique(codes, return_index=True, return_inverse=True)
        faces = np.sort(merged.reshape(-1, 3), axis=1)
        faces = faces[(np.diff(faces, axis=1) > 0).all(axis=1)]
        faces = faces[np.unique(faces @ [1, 2**21, 2**42], return_index=True)[1]]
        mesh = corners[first][faces]
        cell = cell * 1.3
    return mesh.astype(np.float32)
