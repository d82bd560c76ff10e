"""Starting and stopping the work that fills a pane. Several controllers do that."""

from functools import partial

from octoseg_app.controllers.context import Context
from octoseg_app.jobs.labels import ReadFileLabels
from octoseg_app.jobs.segmenting import FirstRotation, Preview, Segment
from octoseg_app.model.activity import Activity
from octoseg_app.model.labelling import Labelling
from octoseg_app.model.pane import Choices, Pane

MOST_POINTS_TO_SCORE = 25_000_000  # unasked; more would take gigabytes and keep edits waiting


def is_running(context: Context, pane: Pane) -> bool:
    return Activity.SEGMENTING in context.worker.activity(pane.side)


def may_run_model(context: Context) -> bool:
    """Not on a guess at the scan's unit or its way up. Tells the user why not."""
    is_unclear = context.document.cloud.scan.frame.basis == "unclear"
    if is_unclear:
        context.notifier.hinted.emit(
            "First choose the unit and the way up, or confirm them with OK."
        )
    return not is_unclear


def start_run(
    context: Context,
    pane: Pane,
    *,
    is_live: bool = False,
    with_preview: bool = False,
    with_first_rotation: bool = True,
) -> None:
    """Get the labels that the pane's choices call for, in place of any on their way."""
    cloud = context.document.cloud
    show = partial(context.document.show, pane)
    overtaken = Activity.SCORING | Activity.EXPLAINING
    if with_preview:
        overtaken |= Activity.SEGMENTING
    elif not (is_live and with_first_rotation):  # which replaces them, but gives them their grace
        overtaken |= Activity.PREVIEWING
    context.worker.withdraw(overtaken, pane.side)
    if pane.choices.reads_file:
        reading = ReadFileLabels(
            side=pane.side, cache=context.cache, cloud=cloud, earlier=pane.labelling
        )
        context.worker.submit(reading, show)
        return
    if not may_run_model(context):
        return
    final = Segment(
        side=pane.side,
        cache=context.cache,
        cloud=cloud,
        spec=pane.spec,
        earlier=pane.labelling,
        is_live=is_live,
    )
    if with_preview:
        context.worker.submit(Preview(**vars(final)), show)
    elif with_first_rotation:

        def show_any(first: Labelling | None) -> None:
            if first:
                show(first)

        context.worker.submit(FirstRotation(side=pane.side, final=final), show_any)
    context.worker.submit(final, show)


def refill(context: Context, pane: Pane, choices: Choices, labelling: Labelling | None) -> None:
    """Drop whatever is on its way to the pane, and give it these."""
    context.worker.withdraw(Activity.PREVIEWING | Activity.SEGMENTING | Activity.SCORING, pane.side)
    context.document.set_choices(pane, choices)
    context.document.show(pane, labelling)
