"""The Inventory menu."""

from functools import partial

from PySide6.QtWidgets import QWidget

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.inventory import InventoryController
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.file_prompts import FilePrompts
from octoseg_app.ui.inventory_prompts import cut_along_outlines

has_labels = rules.of_document(lambda document: document.labelling)
has_file_classes = rules.of_document(lambda document: document.cloud.scan.find("classification"))


def inventory_commands(
    window: QWidget, context: Context, inventory: InventoryController, prompts: FilePrompts
) -> list[Command]:
    return [
        Command(
            "inventory",
            "&Measurements",
            run=lambda: inventory.set_open(not inventory.is_open),
            shortcut="Ctrl+M",
            needs=[rules.has_scan],
            is_checked=lambda _: inventory.is_open,
            tip="A table of each object's height, size and stem",
        ),
        Command(
            "cut along outlines",
            "Cut along &outlines…",
            run=partial(cut_along_outlines, window, context, inventory),
            needs=[has_labels, rules.can_edit],
            starts_group=True,
            tip="Part the buildings along a cadastre's polygons, and list them with its ids",
        ),
        Command(
            "trust classes",
            "&Trust the file's classes",
            run=inventory.trust_classes,
            needs=[has_labels, has_file_classes, rules.can_edit],
            tip="Take the producer's ground, buildings and plants, and find instances within them",
        ),
        Command(
            "export inventory",
            "&Export an inventory…",
            run=prompts.export_inventory,
            needs=[rules.can_export],
            starts_group=True,
            tip="A GeoPackage, CSV or GeoJSON of the objects",
        ),
    ]
