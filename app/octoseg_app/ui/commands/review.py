"""The Review menu."""

from functools import partial

from PySide6.QtWidgets import QWidget

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.ui import rules
from octoseg_app.ui.actions import Command
from octoseg_app.ui.panels.reviewing import ask_for_confidence


def review_commands(window: QWidget, context: Context, controllers: Controllers) -> list[Command]:
    edit = controllers.edit
    review = controllers.review
    similar = controllers.similar
    has_queue = rules.either(rules.has_instances, lambda _: bool(similar.queue))

    def step(*, forward: bool) -> None:
        (similar if similar.queue else review).step(forward=forward)

    def accept() -> None:
        if similar.is_on_show:
            edit.give_class(similar.class_name)
        elif rules.points_selected(context):
            edit.approve_points()
        elif rules.some_selected(context):
            edit.approve(then=review.step)
        else:
            step(forward=True)

    def accept_all() -> None:
        if (least := ask_for_confidence(window, review)) is not None:
            edit.approve_all(least)

    return [
        Command(
            "next",
            "&Next",
            run=partial(step, forward=True),
            shortcut="]",
            needs=[rules.can_edit, has_queue],
            toolbar="edit",
            starts_group=True,
            tip="The next instance to review, the most doubtful first",
        ),
        Command(
            "previous",
            "&Previous",
            run=partial(step, forward=False),
            shortcut="[",
            needs=[rules.can_edit, has_queue],
        ),
        Command(
            "accept",
            "&Accept",
            run=accept,
            shortcut="Space",
            needs=[rules.can_edit, rules.either(rules.has_instances, rules.points_selected)],
            toolbar="edit",
            tip="Accept the selected instance and go on",
        ),
        Command(
            "accept all",
            "Accept a&ll above…",
            run=accept_all,
            shortcut="Shift+Space",
            needs=[rules.can_edit, rules.has_labels],
            tip="Accept all that has at least some confidence",
        ),
        Command(
            "next patch",
            "Next patch left to &do",
            run=review.next_patch,
            shortcut="Ctrl+J",
            needs=[rules.can_edit],
            tip="The next-largest patch of points that are unlabelled or unreviewed",
        ),
        Command(
            "find similar",
            "Find &similar",
            run=similar.find,
            shortcut="Ctrl+F",
            needs=[rules.can_edit],
            tip="Propose other objects like the selected ones, to accept or skip",
        ),
        Command(
            "take",
            "&Take this result",
            run=edit.take_offer,
            shortcut="Ctrl+Return",
            needs=[rules.can_take_offer],
            starts_group=True,
        ),
        Command(
            "decline",
            "&Back to my labels",
            run=edit.decline_offer,
            shortcut="Ctrl+Backspace",
            needs=[rules.can_decline_offer],
        ),
    ]
