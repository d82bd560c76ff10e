"""The class that edits use, and the commands that change a class."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QComboBox, QInputDialog

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.edit import EditController
from octoseg_app.model.workspace import DEFAULT_CLASS
from octoseg_app.ui.widgets import swatch


class ClassBox(QComboBox):
    chosen = Signal()

    def __init__(self, context: Context, edit: EditController) -> None:
        super().__init__(editable=True, minimumContentsLength=10)
        self._context = context
        self._edit = edit
        self._listed = object()
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        # Or it inherits the focus from a button that hides, and takes shortcuts for a name.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setToolTip("The class for New and Set class. Type a new name to add one.")
        self.setEditText(context.workspace.class_name)
        self.editTextChanged.connect(self._take_text)
        self.activated.connect(self.chosen)
        if line := self.lineEdit():
            line.returnPressed.connect(self.chosen)
        context.changes.labels.connect(self._refresh)
        context.changes.class_name.connect(self._show_class)

    def start_typing(self) -> None:
        self.setFocus()
        if line := self.lineEdit():
            line.selectAll()

    def add_class(self) -> None:
        if name := self._ask("Name of the new class", answer=""):
            self._edit.apply(lambda project: project.add_class(name))
            self.setEditText(name)

    def rename_class(self) -> None:
        name = self._context.workspace.class_name
        if new_name := self._ask("New name of this class", name):
            self._edit.apply(
                lambda project: project.rename_class(name, new_name),
                then=lambda: self.setEditText(new_name),
            )

    def recolor_class(self) -> None:
        name = self._context.workspace.class_name
        labelling = self._context.document.labelling
        if labelling and name in labelling.labels.classes:
            before = QColor(*labelling.class_colors[labelling.labels.classes.index(name)].tolist())
            if (color := QColorDialog.getColor(before, self)).isValid():
                self._edit.apply(lambda project: project.recolor_class(name, color.name()))

    def _ask(self, question: str, answer: str) -> str:
        text, is_given = QInputDialog.getText(self, "Class", question, text=answer)
        return text.strip() if is_given else ""

    def _take_text(self, text: str) -> None:
        self._context.workspace.choose_class(text.strip())

    def _show_class(self) -> None:
        if (name := self._context.workspace.class_name) != self.currentText().strip():
            self.setEditText(name)

    def _refresh(self) -> None:
        labelling = self._context.document.labelling
        text = self.currentText()
        entries = (
            list(zip(labelling.labels.classes, labelling.class_colors.tolist(), strict=True))[1:]
            if labelling
            else []
        )
        if entries != self._listed:
            self._listed = entries
            self.clear()
            for name, color in entries:
                self.addItem(swatch(color), name)
            if text == DEFAULT_CLASS and labelling and labelling.labels.instances:
                text = labelling.labels.classes[labelling.labels.instances[0].semantic]
            self.setCurrentIndex(self.findText(text))
            self.setEditText(text)
