"""The class numbers and instance ids of a SemanticKITTI or Pointcept scan, to ours and back.

An export gives whatever has not been edited the numbers that it was read with.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.labels.instances import Ints
from octoseg.labels.labels import UNLABELLED, Labels, number_of_unnamed, unnamed_class

MAX_NUMBER = 2**31 - 2
MAX_ID = 2**24
NO_CLASS = "object"  # the class of an instance that the file gives none

ClassList = dict[int, str]  # names by the file's numbers


@dataclass(frozen=True)
class Numbering:
    """A format's numbers start at `first`. Anything lower is "none"."""

    first: int
    numbers: dict[str, int]  # by class name
    instances: dict[tuple[int, str], tuple[int, int]]  # our id and class to the file's

    @classmethod
    def blank(cls, first: int) -> "Numbering":
        return cls(first, numbers={}, instances={})

    def knows(self, labels: Labels) -> bool:
        """False for labels that have nothing to do with the file's, such as a model's."""
        if labels.numbers:  # a schema's: it must give each of the file's classes its number
            ours = dict(zip(labels.numbers, labels.all_names, strict=True))
            return bool(self.numbers) and all(
                name in ours.get(number, ()) or name == unnamed_class(number)
                for name, number in self.numbers.items()
            )
        return bool(self.numbers) and set(self.numbers) <= set().union(*labels.all_names)

    def encode(self, labels: Labels) -> tuple[Ints, Ints, ClassList]:
        """Each point's class number and instance id, and the class list."""
        none = self.first - 1
        if labels.numbers:
            return self._encode_by_schema(labels)
        known = self if self.knows(labels) else Numbering.blank(self.first)
        ids = np.arange(labels.instance.max(initial=0) + 1, dtype=np.int32) + none
        is_classless = np.zeros(len(ids), dtype=bool)
        for instance in labels.instances if known.instances else ():
            for name in labels.all_names[instance.semantic]:
                if (instance.id, name) in known.instances:
                    ids[instance.id], number = known.instances[instance.id, name]
                    is_classless[instance.id] = number == none
        classes = np.where(is_classless[labels.instance], 0, labels.semantic)
        emptied = set(np.unique(labels.semantic[classes == 0]).tolist())
        numbers = known._class_numbers(labels, unused={i for i in emptied if i not in classes})
        semantic = np.array(numbers, np.int32)[classes]
        class_list = {n: name for n, name in zip(numbers, labels.classes, strict=True) if n > none}
        return semantic, ids[labels.instance], class_list

    def _encode_by_schema(self, labels: Labels) -> tuple[Ints, Ints, ClassList]:
        none = self.first - 1
        named = zip(labels.numbers, labels.classes, strict=True)
        names = {number: name for number, name in named if number is not None}
        if none in names:
            raise ScanError(f"this format's {none} is unlabelled, so {names[none]} cannot have it")
        return labels.numbered(none), labels.instance + none, names

    def _class_numbers(self, labels: Labels, unused: set[int]) -> list[int]:
        """A renamed class keeps its number, and a new one takes the next that is free."""
        numbers = [self.first - 1]
        # These have come from such a file by way of another format.
        unnamed = {name: number_of_unnamed(name) for names in labels.all_names for name in names}
        given = {name: n for name, n in unnamed.items() if n is not None} | self.numbers
        free = max(given.values(), default=self.first - 1) + 1
        for index, names in enumerate(labels.all_names[1:], start=1):
            # The oldest name first, as another class may since have taken it.
            known = (given.get(name) for name in reversed(names))
            otherwise = numbers[0] if index in unused else free
            number = next((n for n in known if n is not None and n not in numbers), otherwise)
            free += number == free
            numbers.append(number)
        return numbers


def decode(
    semantic: NDArray[Any], instance: NDArray[Any], class_list: ClassList, first: int
) -> tuple[Labels, Numbering]:
    """An id that occurs in several classes is an instance in each, as in SemanticKITTI."""
    none = first - 1
    semantic = _from_one(semantic, none, highest=MAX_NUMBER, what="class numbers")
    instance = _from_one(instance, none, highest=MAX_ID, what="instance ids")
    codes, semantic = np.unique(semantic, return_inverse=True)
    present = (codes.astype(int) + none).tolist()  # the file's numbers, which `semantic` indexes
    listed = sorted(number for number in {*class_list, *present} if number > none)
    names = {number: class_list.get(number, unnamed_class(number)) for number in listed}
    classes = [UNLABELLED, *dict.fromkeys(names.values())]
    index_of = np.array([classes.index(names.get(n, UNLABELLED)) for n in present], np.int32)

    members = np.flatnonzero(instance)
    keys = instance[members].astype(np.int64) << 32 | semantic[members]
    pairs, pair_of_member = np.unique(keys, return_inverse=True)
    file_ids = pairs >> 32
    pair_codes = pairs & 2**32 - 1
    is_repeat = np.diff(file_ids, prepend=0) == 0
    ids = np.where(is_repeat, file_ids.max(initial=0) + is_repeat.cumsum(), file_ids)
    pair_classes = index_of[pair_codes]
    if not pair_classes.all():
        classes = list(dict.fromkeys([*classes, NO_CLASS]))
        pair_classes[pair_classes == 0] = classes.index(NO_CLASS)
    semantic = index_of[semantic]
    semantic[members] = pair_classes[pair_of_member]
    instance[members] = ids[pair_of_member]

    table = np.column_stack([ids, pair_classes, file_ids + none, codes[pair_codes] + none]).tolist()
    numbering = Numbering(
        first,
        numbers={name: number for number, name in names.items()},
        instances={(ours, classes[index]): (theirs, n) for ours, index, theirs, n in table},
    )
    confidence = np.ones(len(semantic), np.float32)
    return Labels(instance, semantic, confidence, tuple(classes)), numbering


def _from_one(values: NDArray[Any], none: int, highest: int, what: str) -> NDArray[np.int32]:
    """With 0 for none."""
    if values.dtype.kind not in "iuf" or (values != np.rint(values)).any():
        raise ScanError(f"its {what} are not whole numbers")
    if values.max(initial=0) > highest:
        raise ScanError(f"its {what} go up to {values.max():,}; the limit is {highest:,}")
    return (np.maximum(values.astype(np.int64), none) - none).astype(np.int32)
