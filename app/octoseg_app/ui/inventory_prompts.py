"""The Inventory menu's conversations."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QWidget

from octoseg.errors import OctosegError
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygon_files import SUFFIXES, field_names
from octoseg.labels.labels import Labels
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.inventory import InventoryController
from octoseg_app.ui.forms import Form


def cut_along_outlines(parent: QWidget, context: Context, inventory: InventoryController) -> None:
    scan_path = context.document.cloud.scan.path
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
    name, _ = QFileDialog.getOpenFileName(
        parent,
        "Cut buildings along outlines",
        str(scan_path.parent) if scan_path else "",
        f"GeoJSON, GeoPackage and shapefiles ({patterns})",
        options=QFileDialog.Option.HideNameFilterDetails,
    )
    if not name:
        return
    try:
        fields = field_names(Path(name))
    except OctosegError as error:
        context.notifier.failed.emit(str(error))
        return
    box = QComboBox()
    box.addItem("The one that looks like ids")
    for field in fields:
        box.addItem(field, field)
    form = Form(parent, "Outlines", "Each building is listed with this field of its outline.")
    form.add("Field", box)
    if len(fields) < 2 or form.ask():
        inventory.cut_along(Path(name), id_field=box.currentData())


def ask_for_scope(
    parent: QWidget, labels: Labels, box: Sequence[float] | None
) -> InventoryOptions | None:
    """`box` is the clipping box, if there is one."""
    form = Form(parent, "Export an inventory", "Which objects are to be listed?")
    names = [
        labels.classes[number] for number in sorted({row.semantic for row in labels.instances})
    ]
    ticks = {name: QCheckBox(name.replace("&", "&&")) for name in names}
    for tick in ticks.values():
        tick.setChecked(True)
        form.rows.addRow(tick)
    form.rows.addRow(reviewed_only := QCheckBox("Only the reviewed objects"))
    form.rows.addRow(in_box := QCheckBox("Only those in the box (View tab)"))
    reviewed_only.setEnabled(labels.reviewed is not None)
    in_box.setEnabled(box is not None)
    accept = form.buttons.button(form.buttons.StandardButton.Ok)
    for tick in ticks.values():
        tick.toggled.connect(lambda: accept.setEnabled(any(t.isChecked() for t in ticks.values())))
    if not form.ask():
        return None
    chosen = tuple(name for name, tick in ticks.items() if tick.isChecked())
    return InventoryOptions(
        classes=chosen if len(chosen) < len(ticks) else (),
        reviewed_only=reviewed_only.isChecked(),
        box=tuple(box) if box and in_box.isChecked() else None,
    )
