"""The Edit menu."""

from PySide6.QtWidgets import QInputDialog

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.panels.class_box import ClassBox


def edit_commands(context: Context, controllers: Controllers, classes: ClassBox) -> list[Command]:
    edit = controllers.edit

    def split_into() -> None:
        count, is_given = QInputDialog.getInt(
            classes, "Split", "Into how many parts?", value=2, minValue=2, maxValue=50
        )
        if is_given:
            edit.split_into(count)

    return [
        Command(
            "new",
            "&New",
            run=edit.new_instance,
            shortcut="N",
            needs=[rules.can_edit, rules.points_selected],
            toolbar="edit",
            tip="A new instance from the selected points",
        ),
        Command(
            "add",
            "&Add",
            run=edit.add_points,
            shortcut="A",
            needs=[rules.can_edit, rules.points_selected, rules.at_most_one_selected],
            toolbar="edit",
            tip="Add the selected points to the selected instance, or else to the one they touch",
        ),
        Command(
            "remove",
            "R&emove",
            run=edit.remove_points,
            shortcut="E",
            needs=[rules.can_edit, rules.points_selected],
            toolbar="edit",
            tip="Take the selected points out of their instance",
        ),
        Command(
            "merge",
            "&Merge",
            run=edit.merge,
            shortcut="M",
            needs=[rules.can_edit, rules.some_selected],
            toolbar="edit",
            tip="Merge the selected instances; one alone, with the neighbour it touches most",
        ),
        Command(
            "split",
            "&Split",
            run=edit.split_off_points,
            shortcut="S",
            needs=[rules.can_edit, rules.points_selected, rules.one_selected],
            toolbar="edit",
            tip="Split the selected points off the selected instance",
        ),
        Command(
            "split into",
            "Split &into…",
            run=split_into,
            shortcut="Shift+S",
            needs=[rules.can_edit, rules.one_selected],
            toolbar="edit",
            tip="Split the selected instance automatically",
        ),
        Command(
            "set class",
            "Se&t class",
            run=edit.set_class,
            shortcut="T",
            needs=[rules.can_edit, rules.either(rules.points_selected, rules.some_selected)],
            toolbar="edit",
            tip="Of the selected points, or else the selected instances",
        ),
        Command(
            "delete",
            "&Delete",
            run=edit.delete,
            shortcut="Del",
            needs=[rules.can_edit, rules.some_selected],
            toolbar="edit",
        ),
        Command(
            "lock",
            "&Lock",
            run=lambda: edit.lock(is_locked=not rules.are_selected_locked(context)),
            shortcut="Ctrl+L",
            needs=[rules.can_edit, rules.some_selected],
            is_checked=rules.are_selected_locked,
            toolbar="edit",
            tip="No edit touches a locked instance",
        ),
        Command(
            "undo",
            "&Undo",
            run=edit.undo,
            shortcut="Ctrl+Z",
            needs=[rules.can_edit, rules.has_undo],
            toolbar="edit",
            starts_group=True,
        ),
        Command(
            "redo",
            "&Redo",
            run=edit.redo,
            shortcut="Ctrl+Shift+Z",
            needs=[rules.can_edit, rules.has_redo],
            toolbar="edit",
        ),
        Command(
            "choose class",
            "&Choose the class",
            run=classes.start_typing,
            shortcut="Shift+T",
            needs=[rules.can_edit],
            starts_group=True,
        ),
        Command(
            "add class",
            "Add a class…",
            run=classes.add_class,
            needs=[rules.can_edit, rules.has_free_classes],
        ),
        Command(
            "rename class",
            "Rename the class…",
            run=classes.rename_class,
            shortcut="F2",
            needs=[rules.can_edit, rules.has_free_classes, rules.class_exists],
        ),
        Command(
            "recolor class",
            "Recolour the class…",
            run=classes.recolor_class,
            needs=[rules.can_edit, rules.has_free_classes, rules.class_exists],
        ),
    ]
