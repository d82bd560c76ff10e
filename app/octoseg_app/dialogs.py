"""Asking for files."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from octoseg.scan.files import SUFFIXES
from octoseg.scan.scan import Scan

EXPORT_FILTERS = {".laz": "LAZ, compressed (*.laz)", ".las": "LAS (*.las)", ".ply": "PLY (*.ply)"}


def ask_for_scan(parent: QWidget, current: Scan | None) -> Path | None:
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
    folder = str(current.path.parent) if current and current.path else ""
    name, _ = QFileDialog.getOpenFileName(
        parent, "Open a scan", folder, f"Scans ({patterns});;All files (*)"
    )
    return Path(name) if name else None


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


def ask_for_export(parent: QWidget, scan: Scan) -> Path | None:
    source = scan.path or Path("demo.laz")
    suffix = source.suffix.lower() if source.suffix.lower() in SUFFIXES else ".laz"
    suggestion = source.with_name(f"{source.stem}_labelled{suffix}")
    name, chosen_filter = QFileDialog.getSaveFileName(
        parent,
        "Export the labelled scan",
        str(suggestion),
        ";;".join(EXPORT_FILTERS.values()),
        EXPORT_FILTERS[suffix],
    )
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() in SUFFIXES:
        return path  # the dialog has asked before replacing it
    suffix = next((key for key, text in EXPORT_FILTERS.items() if text == chosen_filter), suffix)
    path = path.with_name(path.name + suffix)
    return path if not path.exists() or may_replace(parent, path.name) else None


def ask_for_picture(parent: QWidget, scan: Scan) -> Path | None:
    suggestion = (scan.path or Path("demo")).with_suffix(".png")
    name, _ = QFileDialog.getSaveFileName(parent, "Save a picture", str(suggestion), "PNG (*.png)")
    if not name or name.lower().endswith(".png"):
        return Path(name) if name else None
    path = Path(f"{name}.png")
    return path if not path.exists() or may_replace(parent, path.name) else None


def may_replace(parent: QWidget, name: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(
        QMessageBox.Icon.Warning,
        "Octoseg",
        f"{name} already exists. Replace it?",
        buttons.Yes | buttons.No,
        parent,
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(buttons.No)
    return box.exec() == buttons.Yes
