"""The Collection menu's conversations: ask, then have a controller do it."""

from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QSpinBox,
    QStyle,
    QWidget,
)

from octoseg.collection.collection import Collection, is_collection
from octoseg.collection.export import DatasetOptions
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.storage.preferences import recent_files
from octoseg_app.ui import dialogs
from octoseg_app.ui.forms import Form
from octoseg_app.ui.schema_editor import SchemaEditor

LAYOUT_TITLES = {
    "pointcept": "Pointcept",
    "kitti": "SemanticKITTI",
    "laz": "LAZ",
    "las": "LAS",
    "ply": "PLY",
}
USUAL_VALIDATION_PERCENT = 20


class CollectionPrompts:
    def __init__(self, parent: QWidget, context: Context, controllers: Controllers) -> None:
        self._parent = parent
        self._context = context
        self._controllers = controllers

    def open(self) -> None:
        """A folder that is no collection yet gets its classes first."""
        start = next((str(paths[0].parent) for paths in recent_files()), "")
        name = QFileDialog.getExistingDirectory(self._parent, "A folder of scans", start)
        if not name:
            return
        if is_collection(Path(name)):
            self._controllers.collection.open(Path(name))
        elif schema := SchemaEditor(self._parent, schema=None).ask():
            self._controllers.dataset.create(Path(name), schema)

    def edit_classes(self) -> None:
        if schema := SchemaEditor(self._parent, self._collection.schema).ask():
            self._controllers.dataset.change_schema(schema)

    def label_again(self) -> None:
        model = Path(self._context.document.first.model).stem
        question = (
            f"Label everything that is not reviewed, in all scans, with the model {model}? "
            "In each scan, Undo takes that back."
        )
        if dialogs.confirm(self._parent, question):
            self._controllers.dataset.label_again()

    def export(self) -> None:
        advice = (
            "Every labelled scan, with its boxes. Export to the same folder again to update it."
        )
        form = Form(self._parent, "Export the collection", advice)
        form.add("Format", layout := QComboBox())
        for name, title in LAYOUT_TITLES.items():
            layout.addItem(title, name)
        source = self._collection.folder
        folder = QLineEdit()
        form.add("Folder", folder)
        icon = folder.style().standardIcon(QStyle.StandardPixmap.SP_DirOpenIcon)
        browse = folder.addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        browse.triggered.connect(lambda: _browse(folder, start=source.parent))

        def suggest() -> None:
            if not folder.isModified():
                folder.setText(f"{source}_{layout.currentData()}")

        suggest()
        layout.currentIndexChanged.connect(suggest)
        validation = QSpinBox(maximum=90, value=USUAL_VALIDATION_PERCENT, suffix="% of the scans")
        form.add("For validation", validation)
        form.rows.addRow(reviewed_only := QCheckBox("Only what is reviewed"))
        form.rows.addRow(overwrite := QCheckBox("Replace files that others made or changed"))
        if not form.ask() or not folder.text().strip():
            return
        options = DatasetOptions(
            layout=layout.currentData(),
            validation=validation.value() / 100,
            reviewed_only=reviewed_only.isChecked(),
            overwrite=overwrite.isChecked(),
        )
        self._controllers.dataset.export(source.parent / Path(folder.text()).expanduser(), options)

    @property
    def _collection(self) -> Collection:
        assert self._context.workspace.collection is not None
        return self._context.workspace.collection.collection


def _browse(field: QLineEdit, start: Path) -> None:
    if name := QFileDialog.getExistingDirectory(field, "The folder to export to", str(start)):
        field.setText(name)
        field.setModified(True)
