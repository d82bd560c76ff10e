"""What is going on, and what the user may do meanwhile."""

from dataclasses import dataclass
from enum import Flag, auto

from octoseg_app.model.document import Document


class Activity(Flag):
    """Each request has one. Those of all pending requests combine with `|`."""

    IDLE = 0
    OPENING = auto()
    SAVING = auto()
    EXPORTING = auto()
    SEGMENTING = auto()
    PREVIEWING = auto()
    SWEEPING = auto()
    PREPARING_PICKS = auto()
    PICKING = auto()
    FINDING_SIMILAR = auto()
    SCORING = auto()
    COMPARING = auto()
    FINDING_WORK = auto()
    INDEXING = auto()
    SIZING_POINTS = auto()
    GROWING = auto()
    EXPLAINING = auto()
    MEASURING_UNSCALED = auto()
    FREEING = auto()
    DRAFTING = auto()
    ADDING_MODEL = auto()
    CHECKING_DEVICE = auto()
    TEACHING = auto()
    MEASURING = auto()
    REFINING = auto()
    SUMMARIZING = auto()
    CHECKING = auto()
    LABELLING = auto()  # a collection's other scans

    SELECTING = PICKING | GROWING
    WRITING = SAVING | EXPORTING | LABELLING
    OUTLASTS_DOCUMENT = WRITING | ADDING_MODEL | CHECKING_DEVICE | TEACHING


@dataclass(frozen=True, kw_only=True)
class Permissions:
    can_close: bool
    can_change_scan: bool
    can_segment: bool = False
    can_compare: bool = False
    can_reframe: bool = False
    can_edit: bool = False
    can_take_offer: bool = False
    can_decline_offer: bool = False
    can_export: bool = False
    can_teach: bool = False

    @classmethod
    def of(cls, document: Document | None, activity: Activity) -> "Permissions":
        """`activity` leaves out the work of the pane that is not active."""
        can_close = not activity & Activity.WRITING
        can_change_scan = not activity & (Activity.SAVING | Activity.LABELLING)
        if document is None:
            return cls(can_close=can_close, can_change_scan=can_change_scan)
        labelling = document.labelling
        is_saving = Activity.SAVING in activity
        is_opening = Activity.OPENING in activity
        is_running = Activity.SEGMENTING in activity
        # Raw groups, or a result that is about to be replaced.
        is_passing = is_running or (labelling is not None and labelling.is_preview)
        is_free = not (is_saving or is_opening or is_passing or document.is_split)
        return cls(
            can_close=can_close,
            can_change_scan=can_change_scan,
            can_segment=not (is_running or is_opening),
            can_compare=not is_saving,
            can_reframe=not is_saving,
            can_edit=is_free and not document.has_offer,
            can_take_offer=is_free and document.has_offer,
            can_decline_offer=document.has_offer and not is_saving,
            can_export=labelling is not None and not (is_passing or is_opening),
            can_teach=not (is_saving or Activity.TEACHING in activity),
        )
