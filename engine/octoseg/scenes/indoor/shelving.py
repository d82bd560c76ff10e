"""Open shelves from random parts. What stands in them is part of them, as people label it."""

from itertools import pairwise

from octoseg.scenes.indoor import objects
from octoseg.scenes.indoor.cases import closed_cabinet, divided
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Span, box, centred, joined, moved


def shelves(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    """A bookcase or a rack, standing on the origin and facing -y."""
    board = rng.between(0.018, 0.04)
    columns = divided(rng, -width / 2, width / 2, shortest=0.35, longest=1.1)
    rows = divided(rng, rng.between(0.03, 0.15), height, shortest=0.26, longest=0.48)
    parts = [box(centred(width), centred(depth), (z - board, z)) for z in rows]
    if rng.chance(0.75):
        parts += [box(centred(board, x), centred(depth), (0, height)) for x in columns]
        if rng.chance(0.8):
            parts.append(box(centred(width), (depth / 2 - 0.015, depth / 2), (0, height)))
    else:
        posts = [(x, y) for x in centred(width) for y in centred(depth)]
        parts += [box(centred(0.035, x), centred(0.035, y), (0, height)) for x, y in posts]
    if height > 1.3 and rng.chance(0.12):
        parts.append(closed_cabinet(rng, width, depth + rng.pick([0, 0.1]), rng.between(0.6, 0.9)))
    return joined(parts + _contents(rng, width, depth, rows))


def wall_boards(rng: Rng, width: float, depth: float, boards: int) -> Mesh:
    """Boards on brackets, from z = 0 up."""
    pitch = rng.between(0.3, 0.42)
    rows = [n * pitch for n in range(boards + 1)]
    parts = [box(centred(width), centred(depth), (z - 0.03, z)) for z in rows[:-1]]
    return joined(parts + _contents(rng, width, depth, rows))


def _contents(rng: Rng, width: float, depth: float, rows: list[float]) -> list[Mesh]:
    fullness = rng.between(0.15, 1.2)
    book_share = rng.pick([0.1, 0.6, 1])
    parts = []
    for rise in pairwise(rows):
        x = -width / 2
        are_books = rng.chance(book_share)
        while (end := min(x + rng.between(0.08, 0.4), width / 2)) > x + 0.05:
            if rng.chance(fullness):
                parts.append(_item(rng, (x, end), depth, rise, is_book=are_books))
            x = end + (0 if are_books else rng.between(0, 0.1))
    return parts


def _item(rng: Rng, span: Span, depth: float, rise: Span, is_book: bool) -> Mesh:
    height = (rise[1] - rise[0]) * (rng.between(0.55, 0.85) if is_book else rng.between(0.2, 0.85))
    if not is_book and rng.chance(0.4):
        lump = objects.heap(rng, span[1] - span[0], depth * rng.between(0.5, 1.1), height)
        return moved(lump, x=sum(span) / 2, z=rise[0])
    front = depth * (rng.between(-0.5, -0.25) if is_book else rng.between(-0.6, -0.1))
    return box(span, (front, depth / 2), (rise[0], rise[0] + height))
