"""The current document, and the little that outlives it."""

from octoseg_app.model.changes import Changes
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.collection import OpenCollection
from octoseg_app.model.document import Document
from octoseg_app.model.teaching import Teaching
from octoseg_app.model.tools import Tool, ToolOptions

DEFAULT_CLASS = "object"


class Workspace:
    def __init__(self, teaching: Teaching) -> None:
        self.changes = Changes()
        self.document: Document | None = None
        self.load_preview: Cloud | None = None  # of a scan on its way; the document stays till then
        self.tool = Tool.POINTER
        self.tool_options = ToolOptions()
        self.class_name = DEFAULT_CLASS  # that edits give
        self.device_in_use = ""
        self.teaching = teaching
        self.collection: OpenCollection | None = None

    def replace_document(self, document: Document) -> None:
        was_split = self.document is not None and self.document.is_split
        self.document = document
        self.load_preview = None
        if was_split:
            self.changes.split.emit()
            self.changes.comparison.emit()
        self.changes.document.emit()
        self.changes.project.emit()
        self.changes.choices.emit()

    def set_load_preview(self, cloud: Cloud | None) -> None:
        self.load_preview = cloud
        self.changes.load_preview.emit()

    def set_collection(self, collection: OpenCollection | None) -> None:
        self.collection = collection
        self.changes.collection.emit()

    def use_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.changes.tool.emit()

    def choose_class(self, name: str) -> None:
        self.class_name = name
        self.changes.class_name.emit()

    def set_device_in_use(self, description: str) -> None:
        self.device_in_use = description
        self.changes.choices.emit()
