"""Getting labels out: as files, or as the command that makes them."""

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from octoseg.exports import destinations
from octoseg.formats.folders import SUFFIXES
from octoseg.labels.labels import Labels
from octoseg.settings import as_text
from octoseg_app.controllers.context import Controller
from octoseg_app.jobs.writing import Export
from octoseg_app.model.contents import Corrections


class ExportController(Controller):
    def shown_labels(self) -> Labels:
        """The active pane's, as they are now: later edits do not show in them."""
        document = self._document
        assert document.labelling is not None
        if document.project and isinstance(document.labelling, Corrections):
            return document.project.labels
        return document.labelling.labels

    def files_in_the_way(self, path: Path) -> list[Path]:
        """Those that an export to `path` would replace, side files and tiles included."""
        written = destinations(self._document.cloud.scan, path)
        return [file for file in written if file.exists()]

    def export(self, path: Path, labels: Labels, **options: Any) -> None:
        """The options are those of `exports.export`."""
        project = self._document.project
        options["schema"] = project.schema if project else None
        request = Export(scan=self._document.cloud.scan, labels=labels, path=path, options=options)
        self._worker.submit(request, lambda _: self._notifier.reported.emit(f"Exported to {path}"))

    def as_command(self) -> str:
        """What to type for the labels that the active pane's model gives."""
        document = self._document
        scan = document.cloud.scan
        spec = document.pane.spec
        source = scan.path or Path("demo.ply")
        suffix = source.suffix if source.suffix.lower() in SUFFIXES else ".ply"
        output = source.with_name(f"{source.stem}_labelled{'' if scan.tiles else suffix}")
        words = ["octoseg", "segment", *map(str, scan.paths or [source]), "-o", str(output)]
        words += ["--join"] if scan.tiles else []
        words += ["--model", document.pane.model]
        if scan.frame.basis == "chosen":
            words += ["--unit", scan.units.name] if scan.units.name else []
            words += [f"--up={scan.frame.up}"]
        words += ["--method", spec.method] if spec.method else []
        words += ["--device", spec.device] if spec.device != "auto" else []
        words += ["--box", *map(str, spec.box)] if spec.box else []
        for name, value in spec.changes.items():
            words += ["--set", f"{name}={as_text(value)}"]
        command = as_typed(words)
        if document.demo:
            return f"octoseg generate {document.demo} -o {source} && {command}"
        return command


def as_typed(words: list[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Not `list2cmdline`, which leaves the shells' own marks bare, as in R&D.laz or scan(2).laz.
    return " ".join(word if re.fullmatch(r"[\w=:./\\-]+", word) else f'"{word}"' for word in words)
