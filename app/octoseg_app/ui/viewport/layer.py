"""One actor of coloured points, made once and refilled."""

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkDataObject, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor
from vtkmodules.vtkRenderingOpenGL2 import vtkOpenGLPolyDataMapper

from octoseg.labels.indices import Indices
from octoseg_app.model.appearance import Appearance
from octoseg_app.ui.viewport import shaders
from octoseg_app.ui.viewport.orbit import Orbit

LEAST_PIXELS = 1.5


class PointLayer:
    def __init__(self, most_pixels: float) -> None:
        """No disc grows wider than `most_pixels`."""
        self.indices: Indices = np.empty(0, dtype=np.int32)
        self.points: NDArray[np.float32] = np.empty((0, 3), dtype=np.float32)
        self.share = 1.0  # of the scan's density
        self._most_pixels = most_pixels
        self._data = vtkPolyData()
        mapper = vtkOpenGLPolyDataMapper()
        mapper.SetInputData(self._data)
        mapper.SetColorModeToDirectScalars()
        mapper.UseProgramPointSizeOn()
        mapper.MapDataArrayToVertexAttribute(
            "size", "size", vtkDataObject.FIELD_ASSOCIATION_POINTS, -1
        )
        self.actor = vtkActor()
        self.actor.SetMapper(mapper)
        self.actor.GetProperty().LightingOff()
        self._shaders = self.actor.GetShaderProperty()
        self._shaders.SetVertexShaderCode(shaders.VERTEX)

    def fill(self, appearance: Appearance, indices: Indices, share: float, budget: int) -> None:
        """A mesh's filling takes the rest of the budget, each point standing for a vertex."""
        points = appearance.points(indices)
        (filling, corners) = appearance.cloud.scan.filling
        if len(filling) and share == 1 and not appearance.look.vote_shift:
            step = len(filling) // max(budget - len(indices), budget // 2) + 1
            filling = filling[::step]
            corners = corners[::step]
            share = 1 / step
            is_shown = np.isin(corners, indices) & appearance.look.clip.holds(filling)
            points = np.concatenate([points, filling[is_shown]])
            indices = np.concatenate([indices, corners[is_shown]])
        sizes = appearance.discs(indices) / np.float32(share**0.5)
        if cells := appearance.cells:  # one point stands for each, and becomes its cube
            cell_of_point = cells.of_points(indices)
            loose = np.flatnonzero(cell_of_point < 0)
            grouped = np.flatnonzero(cell_of_point >= 0)
            shown, first = np.unique(cell_of_point[grouped], return_index=True)
            indices = indices[np.concatenate([loose, grouped[first]])]
            points = np.concatenate([points[loose], cells.table.centres[shown]])
            sizes = np.concatenate([sizes[loose], -cells.table.sides[shown]])
        self.indices = indices
        self.points = points
        self.share = share
        self._shaders.SetFragmentShaderCode(shaders.DISCS_AND_CUBES if cells else shaders.DISCS)
        self._upload(sizes)
        self.recolor(appearance)

    def clear(self) -> None:
        self.indices = self.indices[:0].copy()
        self.points = self.points[:0].copy()
        self._data.Initialize()

    def recolor(self, appearance: Appearance) -> None:
        self._data.GetPointData().SetScalars(
            numpy_to_vtk(appearance.colors(self.indices), deep=True)
        )

    def aim(self, orbit: Orbit, *, point_size: float, pixel_ratio: float) -> None:
        """Tell the shaders of the camera."""
        scale = 1 / orbit.metres_a_pixel if orbit.is_flat else orbit.focal_pixels
        slope = 0 if orbit.is_flat else 0.5 / orbit.focal_pixels
        limits = np.array([LEAST_PIXELS, self._most_pixels]) * point_size * pixel_ratio
        vertex = self._shaders.GetVertexCustomUniforms()
        vertex.SetUniformf("pixelsAMetre", scale * pixel_ratio)
        vertex.SetUniform2f("slopeAtEdge", (orbit.width * slope, orbit.height * slope))
        vertex.SetUniform2f("pixelRange", limits.clip(min=1).tolist())
        for name, axis in zip(("right", "up", "forward"), orbit.axes.tolist(), strict=True):
            self._shaders.GetFragmentCustomUniforms().SetUniform3f(name, axis)

    def _upload(self, sizes: NDArray[np.float32]) -> None:
        count = len(self.indices)
        points = vtkPoints()
        cells = vtkCellArray()
        points.SetData(numpy_to_vtk(self.points))
        # One cell for all the points: a cell each takes VTK seconds on a large scan.
        ends = np.array([0, count] if count else [0], dtype=np.int64)
        members = np.arange(count, dtype=np.int64)
        cells.SetData(
            numpy_to_vtkIdTypeArray(ends, deep=True), numpy_to_vtkIdTypeArray(members, deep=True)
        )
        attribute = numpy_to_vtk(sizes)
        attribute.SetName("size")
        self._data.SetPoints(points)
        self._data.SetVerts(cells)
        self._data.GetPointData().AddArray(attribute)
