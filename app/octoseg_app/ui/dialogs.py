"""Asking for files, and short questions."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from octoseg.formats.folders import READ_SUFFIXES
from octoseg_app.storage.preferences import recent_files

SCAN_FILTERS = {".laz": "LAZ, compressed (*.laz)", ".las": "LAS (*.las)", ".ply": "PLY (*.ply)"}
INVENTORY_FILTERS = {
    ".gpkg": "GeoPackage of footprints and positions (*.gpkg)",
    ".csv": "A table of the instances (*.csv)",
    ".geojson": "GeoJSON of footprints and positions (*.geojson)",
}
EXPORT_FILTERS = SCAN_FILTERS | INVENTORY_FILTERS | {".label": "SemanticKITTI (*.label)"}
TILE_FILTERS = {"": "A folder, with a file for each tile (*)"}
FOLDER_FILTERS = {"": "A new folder (*)"}
PROJECT_FILTERS = {".octoseg": "Octoseg projects (*.octoseg)"}


def ask_for_scans(parent: QWidget, title: str = "Open") -> list[Path]:
    """In the folder of the last."""
    patterns = " ".join(
        f"*{suffix} *{suffix.upper()}" for suffix in (*READ_SUFFIXES, ".octoseg", ".label", ".bin")
    )
    folder = next((str(paths[0].parent) for paths in recent_files()), "")
    names, _ = QFileDialog.getOpenFileNames(
        parent,
        title,
        folder,
        f"Scans and projects ({patterns} coord.npy schema.toml);;All files (*)",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    return list(map(Path, names))


def ask_for_model(parent: QWidget) -> Path | None:
    kinds = "Octoseg models and SoftGroup checkpoints (*.safetensors *.pth *.pt);;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, "Add a model", "", kinds)
    return Path(name) if name else None


def ask_for_variant(parent: QWidget, variants: list[str]) -> str | None:
    question = "Two checkpoints are published for S3DIS, and they look alike. Which is this?"
    variant, is_chosen = QInputDialog.getItem(
        parent, "Add a model", question, variants, editable=False
    )
    return variant if is_chosen else None


def ask_for_output(
    parent: QWidget, title: str, suggestion: Path, filters: dict[str, str]
) -> Path | None:
    """`filters` describes each suffix. A name without one gets the chosen filter's."""
    suffix = (
        suggestion.suffix.lower() if suggestion.suffix.lower() in filters else next(iter(filters))
    )
    name, chosen_filter = QFileDialog.getSaveFileName(
        parent,
        title,
        str(suggestion.with_suffix(suffix)),
        ";;".join(filters.values()),
        filters[suffix],
    )
    if not name:
        return None
    path = Path(name)
    if path.suffix and path.suffix.lower() in filters:
        return path  # the dialog has asked before replacing it
    path = Path(
        name + next((key for key, text in filters.items() if text == chosen_filter), suffix)
    )
    is_unasked = path != Path(name) and path.is_file()
    return None if is_unasked and not may_replace(parent, path.name) else path


def ask_which[Answer](
    parent: QWidget, question: str, answers: Mapping[str, Answer]
) -> Answer | None:
    """A button for each answer, and Cancel."""
    box = QMessageBox(
        QMessageBox.Icon.Question, "Octoseg", question, QMessageBox.StandardButton.Cancel, parent
    )
    buttons = {title: box.addButton(title, QMessageBox.ButtonRole.AcceptRole) for title in answers}
    box.exec()
    return next(
        (answers[title] for title in answers if buttons[title] is box.clickedButton()), None
    )


def may_replace(parent: QWidget, name: str) -> bool:
    return confirm(parent, f"{name} already exists. Replace it?")


def confirm(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Octoseg",
        question,
        buttons.Yes | buttons.No,
        parent,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes
