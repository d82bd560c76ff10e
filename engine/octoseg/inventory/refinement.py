"""Labels improved with what the surveyor already has: the producer's classes, and outlines.

Neither changes a point that the user has reviewed.
"""

from octoseg.inventory.cutting import cut_along
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygons import read_polygons
from octoseg.inventory.trusting import producers_codes, within_file_classes
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan


def check_inputs(scan: Scan, options: InventoryOptions) -> None:
    """Refuse now what `refined` would refuse after a long run."""
    if options.trust_classes:
        producers_codes(scan)
    if options.polygons:
        read_polygons(scan, options)


def refined[AnyLabels: Labels](
    scan: Scan, labels: AnyLabels, options: InventoryOptions
) -> AnyLabels:
    if options.trust_classes:
        labels = within_file_classes(scan, labels)
    if options.polygons:
        labels = cut_along(
            scan, labels, read_polygons(scan, options), keep_classes=options.trust_classes
        )
    return labels
