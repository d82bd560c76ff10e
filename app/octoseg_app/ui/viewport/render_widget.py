"""VTK's widget, with our camera and lighting and a way to read its depths."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from pyvistaqt import QtInteractor
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkFloatArray

from octoseg_app.ui.viewport.eye_dome import EyeDome
from octoseg_app.ui.viewport.orbit import NEAR_SHARE, VIEW_ANGLE, Orbit, Vectors

BACKGROUND = "#1d2127"


class RenderWidget(QtInteractor):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(multi_samples=0, auto_update=False, lighting="none")
        self.setAcceptDrops(False)  # the window opens what is dropped, not pyvista
        self.set_background(BACKGROUND)
        self.orbit = Orbit(np.zeros(3))
        self._is_rendered = False  # VTK's buffers hold what is to be on screen
        self._has_eye_dome = False
        self._eye_dome: EyeDome | None = None

    def paintGL(self) -> None:
        super().paintGL()
        self._is_rendered = True
        if self._has_eye_dome:
            self._shade()

    def set_eye_dome(self, is_on: bool) -> None:
        self._has_eye_dome = is_on
        self.update()

    def initializeGL(self) -> None:
        super().initializeGL()
        self._eye_dome = None

    def _shade(self) -> None:
        self._eye_dome = self._eye_dome or EyeDome(self.context())
        depths = self.render_window.GetRenderFramebuffer().GetDepthAttachmentAsTextureObject()
        if depths is None:  # nothing has been rendered yet
            return
        self.render_window.GetShaderCache().ReleaseCurrentShader()  # or VTK takes it for bound
        self._eye_dome.shade(
            depths.GetHandle(),
            self.orbit,
            clipping=self.renderer.GetActiveCamera().GetClippingRange(),
            pixel_ratio=self.devicePixelRatioF(),
        )

    def _read_depths(self) -> NDArray[np.float32]:
        window = self.render_window
        self.makeCurrent()
        if not self._is_rendered:
            window.Render()
        window.GetState().Reset()  # Qt has used the context since
        width, height = window.GetSize()
        window.GetZbufferData(0, 0, width - 1, height - 1, depths := vtkFloatArray())
        return vtk_to_numpy(depths).reshape(height, width)[::-1].copy()

    def _aim_camera(self, orbit: Orbit, box: Vectors) -> None:
        """And ask for a frame. All within `box` is to be drawn."""
        camera = self.renderer.GetActiveCamera()
        camera.SetViewAngle(VIEW_ANGLE)
        camera.SetPosition(*orbit.eye)
        camera.SetFocalPoint(*orbit.pivot)
        camera.SetViewUp(*orbit.axes[1])
        depths = orbit.project(np.array(list(product(*box.T))))[2]
        near = (
            min(float(depths.min()), 0) - orbit.distance
            if orbit.is_flat
            else orbit.distance / NEAR_SHARE
        )
        camera.SetClippingRange(near, max(float(depths.max()), orbit.distance) * 2)
        camera.SetParallelProjection(orbit.is_flat)
        camera.SetParallelScale(orbit.metres_a_pixel * orbit.height / 2)
        self._is_rendered = False
        self.update()
