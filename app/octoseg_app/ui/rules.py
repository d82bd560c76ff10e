"""The conditions under which commands are enabled or ticked."""

from collections.abc import Callable

from octoseg.labels.labels import may_have_labels
from octoseg_app.controllers.context import Context
from octoseg_app.model.appearance import ColorMode
from octoseg_app.model.classes import schema_of
from octoseg_app.model.contents import ModelRun
from octoseg_app.model.document import Document

Rule = Callable[[Context], bool]


def of_document(holds: Callable[[Document], object]) -> Rule:
    """A rule that fails while no scan is open."""
    return lambda context: context.has_document and bool(holds(context.document))


def either(*rules: Rule) -> Rule:
    return lambda context: any(rule(context) for rule in rules)


def has_scan(context: Context) -> bool:
    return context.has_document


def is_busy(context: Context) -> bool:
    return context.worker.is_busy


def can_segment(context: Context) -> bool:
    return context.permissions.can_segment


def can_compare(context: Context) -> bool:
    return context.permissions.can_compare


def can_edit(context: Context) -> bool:
    return context.permissions.can_edit


def can_export(context: Context) -> bool:
    return context.permissions.can_export


def can_take_offer(context: Context) -> bool:
    return context.permissions.can_take_offer


def can_decline_offer(context: Context) -> bool:
    return context.permissions.can_decline_offer


def class_exists(context: Context) -> bool:
    """The one that the class box names."""
    labelling = context.document.labelling if context.has_document else None
    return labelling is not None and context.workspace.class_name in labelling.labels.classes[1:]


def has_free_classes(context: Context) -> bool:
    """In a collection, they are the schema's."""
    return context.has_document and schema_of(context.document) is None


def points_selected(context: Context) -> bool:
    """Or they are about to be, in which case an edit waits for them."""
    return shows_selected_points(context) or context.input_queue.is_selecting


def offers_mode(mode: ColorMode) -> Rule:
    return of_document(lambda document: document.appearance.offers(mode))


def shows_mode(mode: ColorMode) -> Rule:
    return of_document(lambda document: document.appearance.mode == mode)


@of_document
def are_selected_locked(document: Document) -> bool:
    locked = document.labelling.locked_ids if document.labelling else frozenset()
    return bool(document.pane.selected) and document.pane.selected <= locked


has_labels = of_document(lambda document: document.labelling)
has_project = of_document(lambda document: document.project)
has_file_labels = of_document(lambda document: may_have_labels(document.cloud.scan))
has_methods = of_document(lambda document: document.first.has_methods)
has_instances = of_document(
    lambda document: document.labelling and document.labelling.labels.instances
)
has_undo = of_document(lambda document: document.project and document.project.undo_title)
has_redo = of_document(lambda document: document.project and document.project.redo_title)
shows_run = of_document(lambda document: isinstance(document.labelling, ModelRun))
shows_cells = of_document(lambda document: document.appearance.cells)
is_split = of_document(lambda document: document.is_split)
is_isolating = of_document(lambda document: document.look.isolated_ids)
can_hide = of_document(lambda document: document.pane.selected and not document.is_split)
shows_selected_points = of_document(lambda document: len(document.selection))
some_selected = of_document(lambda document: document.pane.selected)
one_selected = of_document(lambda document: len(document.pane.selected) == 1)
at_most_one_selected = of_document(lambda document: len(document.pane.selected) <= 1)
selected_in_any_pane = of_document(
    lambda document: document.first.selected or document.second.selected
)
