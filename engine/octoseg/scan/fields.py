"""A scan's fields: a value a point, by name."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray

from octoseg.frames.local import Coordinate

__all__ = ["Coordinate", "Fields", "LazyFields", "coordinate"]

type Fields = Mapping[str, NDArray[Any]]


class LazyFields(Mapping[str, NDArray[Any]]):
    """Makes a field each time it is asked for, so that a scan is held only once."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def make(self, name: str) -> NDArray[Any]:
        raise NotImplementedError

    def coordinate(self, axis: str) -> Coordinate:
        raise NotImplementedError

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise KeyError(name)
        return self.make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def coordinate(fields: Fields, axis: str) -> Coordinate:
    """LAS keeps whole numbers, which are half the size and quicker to search."""
    return fields.coordinate(axis) if isinstance(fields, LazyFields) else Coordinate(fields[axis])
