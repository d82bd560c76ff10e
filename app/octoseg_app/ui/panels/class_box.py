"""The class that edits use, and the commands that change a class."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QComboBox, QInputDialog

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.edit import EditController
from octoseg_app.model.classes import class_names, schema_of
from octoseg_app.model.workspace import DEFAULT_CLASS
from octoseg_app.ui.widgets import swatch


class ClassBox(QComboBox):
    chosen = Signal()

    def __init__(self, context: Context, edit: EditController) -> None:
        super().__init__(minimumContentsLength=10)
        self._context = context
        self._edit = edit
        self._listed = object()
        self._followed: frozenset[int] = frozenset()
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        # Or it inherits the focus from a button that hides, and takes shortcuts for a name.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.currentTextChanged.connect(self._take_text)
        self.activated.connect(self.chosen)
        self._allow_typing(True)
        self._show_class()
        context.changes.appearance.connect(self._follow_selection)
        context.changes.labels.connect(self._refresh)
        context.changes.class_name.connect(self._show_class)

    def start_typing(self) -> None:
        self.setFocus()
        if line := self.lineEdit():
            line.selectAll()
        else:
            self.showPopup()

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

    def _allow_typing(self, is_allowed: bool) -> None:
        if is_allowed != self.isEditable():
            self.setEditable(is_allowed)
            if line := self.lineEdit():
                line.returnPressed.connect(self.chosen)
        advice = " Type a new name to add one." if is_allowed else ""
        self.setToolTip(f"The class for New and Set class.{advice}")

    def _show_class(self) -> None:
        if (name := self._context.workspace.class_name) != self.currentText().strip():
            with QSignalBlocker(self):
                self.setCurrentIndex(self.findText(name))
                self.setEditText(name)

    def _follow_selection(self) -> None:
        pane = self._context.document.pane
        if pane.selected == self._followed or pane.labelling is None:
            return
        self._followed = pane.selected
        labels = pane.labelling.labels
        classes = {entry.semantic for entry in labels.instances if entry.id in pane.selected}
        if len(classes) == 1:
            self._context.workspace.choose_class(labels.classes[classes.pop()])

    def _refresh(self) -> None:
        document = self._context.document
        labelling = document.labelling
        has_schema = schema_of(document) is not None
        colors = (
            dict(zip(labelling.labels.classes, labelling.class_colors.tolist(), strict=True))
            if labelling
            else {}
        )
        entries = {name: colors.get(name, (0, 0, 0)) for name in class_names(document)}
        name = self._context.workspace.class_name
        if (has_schema, entries) != self._listed:
            self._listed = has_schema, entries
            with QSignalBlocker(self):
                self._allow_typing(not has_schema)
                self.clear()
                for listed, color in entries.items():
                    self.addItem(swatch(color), listed)
            if name == DEFAULT_CLASS and labelling and labelling.labels.instances:
                name = labelling.labels.classes[labelling.labels.instances[0].semantic]
        if has_schema and name not in entries:
            name = next(iter(entries))
        self._context.workspace.choose_class(name)
