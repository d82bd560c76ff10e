"""The OpenGL that the window would get. `octoseg doctor` runs this."""

from functools import cache

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

GL_RENDERER = 0x1F01
GL_VERSION = 0x1F02
OLDEST = (3, 2)  # that VTK takes
ADVICE = (
    "Octoseg's window needs OpenGL 3.2, and found none. Install or update the graphics driver, "
    "or Mesa's software renderer (on Debian and Ubuntu: apt install libgl1-mesa-dri libglx-mesa0). "
    "`octoseg segment` works without it."
)


@cache  # so that it never takes the context from a window that is drawing
def describe() -> str | None:
    """None if there is none that will do."""
    context = QOpenGLContext()
    surface = QOffscreenSurface()
    wanted = QSurfaceFormat()
    wanted.setVersion(*OLDEST)
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    context.setFormat(wanted)
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    functions = context.functions()
    found = context.format()
    name = f"{functions.glGetString(GL_VERSION)} on {functions.glGetString(GL_RENDERER)}"
    context.doneCurrent()
    return name if (found.majorVersion(), found.minorVersion()) >= OLDEST else None


if __name__ == "__main__":
    application = QGuiApplication([])
    print(describe() or f"unavailable. {ADVICE}")
