"""Sweet Home 3D furniture libraries (`.sh3f`)."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from octoseg.scenes.catalogue.mesh_files import read_triangles
from octoseg.scenes.shapes import Mesh, extent

Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
LEAST_SIDE = 0.15  # metres: smaller pieces are not worth reading

# The first pattern found in "category: name" gives the class; None drops the piece.
CLASSES: list[tuple[str, str | None]] = [
    (
        r"^vehicles:.*(truck|bus|sedan|beetle|focus|leon|peugeot|scenic|suv|chevrolet|van|smart)",
        "vehicle",
    ),
    (r"^(doors|staircases)|lying|contemporary living|carpet|rug$|tatami|class seat", None),
    (r"table tennis|mat$|blind|hood|sink|vanity|: island( extension)?$|upper.*cabinet", None),
    (r"(pool|football|changing) table|table fan|tablet|wheelchair|high chair|baby bed", "object"),
    (r"ottoman", "object"),
    (r"bookcase|shelves", "shelf"),
    (r"bedside|wardrobe|cupboard|dresser|tv stand|locker|cabinet|: chest$", "cabinet"),
    (r"armchair", "armchair"),
    (r"deck chair|relax chair|beach chair|ryokan|abdominal|opened convertible|air mattress", None),
    (r"workbench|desk$|table$|table with|table on", "table"),
    (r"bench|bank$", "bench"),
    (r"chair|stool", "chair"),
    (r"sofa|couch", "sofa"),
    (r"\bbed$|futon", "bed"),
    (r"^exterior|shower|curtain|railing|fence|container|horse$|fork lift|mezzanine", None),
    (r"^bathroom:.*toilets", "toilet"),
    (r"^bathroom:.*(basin|lavatory)", "sink"),
    (r"^bathroom:.*(bath$|bathtub)", "bathtub"),
    (r"\btv$|tv 16|imac", "screen"),
    (r"fridge|refrigerator|freezer|(washing|dryer) machine|oven|stove|cooker$", "appliance"),
    (r"microwave|printer", "appliance"),
    (r"bidet|urinal|chimney|lamppost|street l|park light|: screen$|^vehicles", None),
    (r"", "object"),
]


def read_library(path: Path) -> Iterator[tuple[str, Mesh]]:
    """Each piece's class, and its mesh standing on the origin and facing -y."""
    entries: dict[str, dict[str, str]] = defaultdict(dict)
    with zipfile.ZipFile(path) as archive:
        listing = archive.read("PluginFurnitureCatalog.properties").decode("latin-1")
        for key, number, value in re.findall(r"^(\w+)#(\d+)=(.*?)\r?$", listing, re.MULTILINE):
            entries[number][key] = value
        for entry in entries.values():
            size = np.array([float(entry[side]) for side in ("width", "depth", "height")]) / 100
            title = f"{entry['category']}: {entry['name']}".lower()
            name = next(name for pattern, name in CLASSES if re.search(pattern, title))
            if name is None or size.max() < LEAST_SIDE:
                continue
            # Only positions and faces matter, and the rest would take most of the reading time.
            text = archive.read(entry["model"].lstrip("/"))
            lines = re.findall(rb"^[vf] .*\n", text, re.MULTILINE)
            source = io.BytesIO(re.sub(rb"/\S*", b"", b"".join(lines)))
            mesh = read_triangles(source, file_type="obj", title=f"{path}: {entry['name']}")
            rotation = np.array(entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float)
            mesh = mesh @ rotation.reshape(3, 3).T @ Y_UP_TO_Z_UP
            low, high = extent(mesh)
            yield name, ((mesh - low) / np.maximum(high - low, 1e-9) - (0.5, 0.5, 0)) * size
