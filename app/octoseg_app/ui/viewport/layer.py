"""One actor of coloured points, made once and refilled."""

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

from octoseg.labels.indices import Indices
from octoseg_app.model.appearance import Appearance


class PointLayer:
    def __init__(self) -> None:
        self.indices: Indices = np.empty(0, dtype=np.int32)
        self.points: NDArray[np.float32] = np.empty((0, 3), dtype=np.float32)
        self.share = 1.0  # of the scan's density
        self._data = vtkPolyData()
        mapper = vtkPolyDataMapper()
        mapper.SetInputData(self._data)
        mapper.SetColorModeToDirectScalars()
        self.actor = vtkActor()
        self.actor.SetMapper(mapper)
        self.actor.GetProperty().LightingOff()

    def fill(self, appearance: Appearance, indices: Indices, share: float, budget: int) -> None:
        """A mesh's filling takes the rest of the budget, each point standing for a vertex."""
        self.points = appearance.points(indices)
        (filling, corners) = appearance.cloud.scan.filling
        if len(filling) and share == 1 and not appearance.look.vote_shift:
            step = len(filling) // max(budget - len(indices), budget // 2) + 1
            filling = filling[::step]
            corners = corners[::step]
            share = 1 / step
            is_shown = np.isin(corners, indices) & appearance.look.clip.holds(filling)
            self.points = np.concatenate([self.points, filling[is_shown]])
            indices = np.concatenate([indices, corners[is_shown]])
        self.indices = indices
        self.share = share
        points = vtkPoints()
        cells = vtkCellArray()
        points.SetData(numpy_to_vtk(self.points))
        # One cell for all the points: a cell each takes VTK seconds on a large scan.
        ends = np.array([0, len(indices)] if len(indices) else [0], dtype=np.int64)
        members = np.arange(len(indices), dtype=np.int64)
        cells.SetData(
            numpy_to_vtkIdTypeArray(ends, deep=True), numpy_to_vtkIdTypeArray(members, deep=True)
        )
        self._data.SetPoints(points)
        self._data.SetVerts(cells)
        self.recolor(appearance)

    def clear(self) -> None:
        self.indices = self.indices[:0].copy()
        self.points = self.points[:0].copy()
        self._data.Initialize()

    def recolor(self, appearance: Appearance) -> None:
        self._data.GetPointData().SetScalars(
            numpy_to_vtk(appearance.colors(self.indices), deep=True)
        )
