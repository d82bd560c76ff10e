"""The Collection menu."""

from functools import partial

from octoseg.project.project import Project
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.collection_prompts import CollectionPrompts


def can_step(context: Context) -> bool:
    return context.workspace.collection is not None and context.permissions.can_change_scan


def shows_member(context: Context) -> bool:
    state = context.workspace.collection
    return state is not None and state.current is not None and can_step(context)


def collection_commands(controllers: Controllers, prompts: CollectionPrompts) -> list[Command]:
    forward = partial(controllers.collection.step, 1)
    return [
        Command(
            "open collection",
            "&Label a folder of scans…",
            run=prompts.open,
            shortcut="Ctrl+Shift+O",
        ),
        Command(
            "edit schema",
            "&Classes…",
            run=prompts.edit_classes,
            needs=[shows_member, rules.can_edit],
        ),
        Command(
            "next scan",
            "&Next scan",
            run=forward,
            shortcut="PgDown",
            needs=[can_step],
            starts_group=True,
        ),
        Command(
            "previous scan",
            "&Previous scan",
            run=partial(controllers.collection.step, -1),
            shortcut="PgUp",
            needs=[can_step],
        ),
        Command(
            "finish scan",
            "&Accept all and go on",
            run=partial(controllers.edit.apply, Project.approve_all, then=forward),
            shortcut="Ctrl+PgDown",
            needs=[shows_member, rules.can_edit],
            tip="Mark every label of this scan as reviewed, and go to the next",
        ),
        Command(
            "check",
            "C&heck this scan",
            run=controllers.collection.check,
            needs=[shows_member],
        ),
        Command(
            "label again",
            "Label the &unreviewed again…",
            run=prompts.label_again,
            needs=[shows_member, rules.can_segment, rules.of_document(lambda d: not d.is_split)],
            starts_group=True,
            tip="With the model on show, such as one that you have just taught",
        ),
        Command(
            "export collection",
            "&Export the collection…",
            run=prompts.export,
            shortcut="Ctrl+Shift+E",
            needs=[can_step],
        ),
    ]
