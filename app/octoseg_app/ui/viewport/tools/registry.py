"""Each tool's class. The Tools menu, the toolbar and the views are made from this."""

from octoseg_app.model.tools import Tool
from octoseg_app.ui.viewport.tools import clicks, lines, regions, shapes
from octoseg_app.ui.viewport.tools.gesture import Gesture

GESTURES: dict[Tool, type[Gesture]] = {
    Tool.POINTER: clicks.Pointer,
    Tool.OBJECT: clicks.ClickObject,
    Tool.LASSO: shapes.Lasso,
    Tool.POLYGON: shapes.Polygon,
    Tool.RECTANGLE: shapes.Rectangle,
    Tool.BRUSH: shapes.Brush,
    Tool.PLANE: regions.Plane,
    Tool.CONNECTED: regions.Connected,
    Tool.COLOR: regions.SimilarColor,
    Tool.CUT: lines.Cut,
    Tool.SECTION: lines.CrossSection,
    Tool.DISTANCE: lines.Distance,
}
