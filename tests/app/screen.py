import numpy as np
from PySide6.QtGui import QImage


def picture(view):
    """In logical pixels."""
    image = (
        view.grabFramebuffer().scaled(view.size()).convertToFormat(QImage.Format.Format_RGBA8888)
    )
    return (
        np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
    )
