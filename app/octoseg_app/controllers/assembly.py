"""One of each controller. This is the only place where one's signal meets another's method."""

from octoseg_app.controllers.collection import CollectionController
from octoseg_app.controllers.compare import CompareController
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.dataset import DatasetController
from octoseg_app.controllers.display import DisplayController
from octoseg_app.controllers.drafting import DraftController
from octoseg_app.controllers.edit import EditController
from octoseg_app.controllers.export import ExportController
from octoseg_app.controllers.inventory import InventoryController
from octoseg_app.controllers.open import OpenController
from octoseg_app.controllers.pick import PickController
from octoseg_app.controllers.regions import RegionController
from octoseg_app.controllers.review import ReviewController
from octoseg_app.controllers.scaling import ScalingController
from octoseg_app.controllers.segment import SegmentController
from octoseg_app.controllers.similar import SimilarController
from octoseg_app.controllers.teach import TeachController


class Controllers:
    def __init__(self, context: Context) -> None:
        self.open = OpenController(context)
        self.segment = SegmentController(context)
        self.compare = CompareController(context)
        self.display = DisplayController(context)
        self.drafting = DraftController(context)
        self.edit = EditController(context)
        self.review = ReviewController(context)
        self.pick = PickController(context)
        self.similar = SimilarController(context)
        self.regions = RegionController(context)
        self.scaling = ScalingController(context)
        self.teach = TeachController(context)
        self.export = ExportController(context)
        self.inventory = InventoryController(context)
        self.collection = CollectionController(context)
        self.dataset = DatasetController(context)

        self.open.opened.connect(self.segment.find_device)
        self.inventory.edit_requested.connect(self.edit.apply)
        self.edit.settled.connect(self.review.go_on)
        self.edit.points_settled.connect(self.review.go_on_from_points)
        self.edit.points_settled.connect(self.similar.go_on)
        self.open.scaling_demo_opened.connect(self.compare.demonstrate)
        self.teach.ready_to_compare.connect(self.compare.old_against_taught)
        self.open.collection_found.connect(self.collection.open)
        self.open.closing.connect(self.collection.close)
        self.open.closing.connect(self.drafting.close)
        self.collection.ready.connect(self.open.show_prepared)
        self.dataset.created.connect(self.collection.open)
        self.dataset.changing.connect(self.collection.forget_prepared)
        self.dataset.changed.connect(self.collection.refresh_summaries)
        self.dataset.changed.connect(self.collection.prepare_next)
