"""What the steps of a survey hand to each other, in a hidden folder beside its outputs."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import ArrayLike, NDArray

from octoseg.errors import ScanError
from octoseg.pipeline.batch import Task
from octoseg.safe_write import make_folder, replacing


class Scratch(NamedTuple):
    """Each file appears whole or not at all, so one that is there need not be made again."""

    folder: Path  # absolute
    key: str  # of all that decides the files' contents

    def path(self, name: str) -> Path:
        return self.folder / f"{self.key}-{name}"

    def under(self, key: str) -> "Scratch":
        """For files that depend on something more."""
        return self._replace(key=f"{self.key}-{key}")

    def save(self, name: str, facts: Any = None, /, **arrays: ArrayLike) -> None:
        named: dict[str, Any] = arrays | {"facts": np.bytes_(json.dumps(facts))}
        with replacing(self.path(f"{name}.npz"), ScanError) as stream:
            np.savez(stream, **named)

    def load(self, name: str) -> NpzFile:
        """Its arrays are read only when asked for."""
        saved: NpzFile = np.load(self.path(f"{name}.npz"), allow_pickle=False)
        return saved

    def facts(self, name: str) -> Any:
        """None if the step has not been done."""
        if not self.path(f"{name}.npz").exists():
            return None
        with self.load(name) as saved:
            return json.loads(saved["facts"].item())

    def rows(self, name: str, row_type: np.dtype[Any], start: int, stop: int) -> NDArray[Any]:
        """Part of a file of plain rows."""
        offset = int(start) * row_type.itemsize
        return np.fromfile(self.path(name), row_type, count=stop - start, offset=offset)

    def prepare(self) -> None:
        """Clears away what an unfinished run with other inputs or settings has left."""
        make_folder(self.folder)
        for path in self.folder.iterdir():
            if not path.name.startswith(self.key):
                path.unlink()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True, kw_only=True)
class Step(Task):
    """Work on one tile or one block of a survey, for any worker."""

    number: int  # of that tile or block
    scratch: Scratch
    block_count: int = 0  # if it is a block

    @property
    def title(self) -> str:
        return (
            f"block {self.number + 1} of {self.block_count}" if self.block_count else super().title
        )
