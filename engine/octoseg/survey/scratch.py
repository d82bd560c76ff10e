"""What the steps of a survey hand to each other, in a hidden folder beside its outputs."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import ArrayLike

from octoseg.errors import ScanError
from octoseg.safe_write import replacing


class Scratch(NamedTuple):
    """Each file appears whole or not at all, so one that is there need not be made again."""

    folder: Path
    key: str  # of all that decides the files' contents

    def path(self, name: str) -> Path:
        return self.folder / f"{self.key}-{name}"

    def save(self, name: str, facts: Any = None, /, **arrays: ArrayLike) -> None:
        named: dict[str, Any] = arrays | {"facts": json.dumps(facts)}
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

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
