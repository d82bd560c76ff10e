"""The model's signals."""

from PySide6.QtCore import QObject, Signal


class Changes(QObject):
    """One for each window. It outlives documents, so that listeners connect only once."""

    # Of the workspace
    document = Signal()  # replaced by another
    load_preview = Signal()
    tool = Signal()
    class_name = Signal()
    models = Signal()  # in the user's library
    teaching = Signal()
    collection = Signal()

    # Of the document
    project = Signal()
    pane_filled = Signal(object)  # the pane that was given other labels
    labels = Signal()  # of the active pane, or which pane that is
    choices = Signal()  # likewise, of what it runs
    appearance = Signal()  # of either pane
    score = Signal()
    split = Signal()  # from one pane to two, or back
    comparison = Signal()
    survey = Signal()  # the measurements, or whether their table shows

    # Of the selection
    points = Signal()
    clicks = Signal()
