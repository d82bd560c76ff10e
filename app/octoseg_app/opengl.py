"""Prints the OpenGL that the window would get. `octoseg doctor` runs this."""

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

GL_RENDERER, GL_VERSION = 0x1F01, 0x1F02


def describe() -> str:
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return "unavailable: no context could be made; install a graphics driver or Mesa"
    functions = context.functions()
    return f"{functions.glGetString(GL_VERSION)} on {functions.glGetString(GL_RENDERER)}"


if __name__ == "__main__":
    application = QGuiApplication([])
    print(describe())
