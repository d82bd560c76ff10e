"""Shown above the view during a review: where it stands, and the keys that act in it."""

from PySide6.QtWidgets import QDoubleSpinBox, QPushButton, QSizePolicy, QWidget

from octoseg.wording import counted
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.review import ReviewController
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.forms import Form
from octoseg_app.ui.widgets import NEWS, Strip, action_button, plain_label

HINTS = {"accept": "accepts", "merge": "merges", "split into": "splits", "delete": "deletes"}


class ReviewStrip(Strip):
    def __init__(self, context: Context, controllers: Controllers, actions: Actions) -> None:
        super().__init__(NEWS)
        self._context = context
        self._review = controllers.review
        self._actions = actions
        self.message.setWordWrap(False)
        accept_all = action_button(actions["accept all"])
        accept_all.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.done = QPushButton("End the review")
        self.done.clicked.connect(self._review.end)
        self.add(accept_all, self.done)
        context.changes.appearance.connect(self._refresh)
        self._review.place_changed.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._context.document
        is_reviewing = document.review_place is not None and not document.is_split
        self.setVisible(is_reviewing)
        if not is_reviewing or document.labelling is None:
            return
        labels = document.labelling.labels
        current = [
            f"{labels.classes[entry.semantic]} {entry.id}, confidence {entry.confidence:.2f}."
            for entry in labels.instances
            if {entry.id} == document.pane.selected
        ]
        keys = {name: self._actions[name].shortcut().toString() for name in HINTS}
        hints = ", ".join(f"{key} {HINTS[name]}" for name, key in keys.items() if key)
        left = f"{len(self._review.waiting()):,} left."
        self.message.setText("   ".join([left, *current, f"{hints}; a class's key sets it."]))


def ask_for_confidence(parent: QWidget, review: ReviewController) -> float | None:
    """From which all is to be accepted. It starts at that of the instance under review."""
    advice = "Accepts every instance that is at least this sure, and ground or walls that are."
    form = Form(parent, "Accept all", advice)
    least = QDoubleSpinBox(maximum=1, singleStep=0.05)
    form.add("From a confidence of", least)
    form.rows.addRow(count := plain_label())
    waiting = [confidence for confidence, _ in review.waiting()]

    def show_count() -> None:
        taken = sum(confidence >= least.value() for confidence in waiting)
        left = len(waiting) - taken
        count.setText(f"That accepts {counted(taken, 'instance')}, and leaves {left:,}.")

    least.valueChanged.connect(show_count)
    least.setValue(review.usual_confidence)
    least.selectAll()
    least.setFocus()
    show_count()
    return least.value() if form.ask() else None
