"""The tool in hand, and how it selects."""

from dataclasses import dataclass
from enum import StrEnum


class Tool(StrEnum):
    """The values are the commands' titles, and their names in the user's shortcuts."""

    POINTER = "Pointer"
    OBJECT = "Click an object"
    LASSO = "Lasso"
    POLYGON = "Polygon"
    RECTANGLE = "Rectangle"
    BRUSH = "Brush"
    PLANE = "Plane"
    CONNECTED = "Connected points"
    COLOR = "Similar colour"
    CUT = "Cut along a line"
    SECTION = "Cross-section"
    DISTANCE = "Distance"


@dataclass
class ToolOptions:
    goes_through: bool = False  # instead of taking only the visible surface
    stays_within: bool = False  # the selected instances
    brush_pixels: float = 24.0
