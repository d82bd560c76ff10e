import numpy as np
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QImage


def picture(view):
    """In logical pixels."""
    image = (
        view.grabFramebuffer().scaled(view.size()).convertToFormat(QImage.Format.Format_RGBA8888)
    )
    return (
        np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    )


def spot_on_an_instance(window):
    view = window.viewport.first
    labels = window.context.document.labelling.labels
    for instance in sorted(labels.instances, key=lambda entry: -entry.points):
        x, y, _ = view.orbit.project(view.appearance.cloud.points[labels.instance == instance.id])
        spot = QPoint(int(np.median(x)), int(np.median(y)))
        if (point := view.point_at(QPointF(spot))) is not None and labels.instance[
            point
        ] == instance.id:
            return spot, instance.id
    raise AssertionError("no instance is in sight")
