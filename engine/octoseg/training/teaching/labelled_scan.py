"""A scan and the labels to learn from."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.errors import ModelError
from octoseg.labels.labels import Labels
from octoseg.metrics.truth import imported_labels
from octoseg.scan.scan import Scan
from octoseg.training.recipe import LabelFields
from octoseg.training.sources import read_source


class LabelledScan(NamedTuple):
    scan: Scan
    labels: Labels

    @classmethod
    def of_file(cls, path: Path, fields: LabelFields | None = None) -> "LabelledScan":
        """A project, a scan that Octoseg labelled, one with ASPRS classes, or one with `fields`."""
        scan, stored = read_source(path, fields)
        labels = stored or imported_labels(
            scan, instance_field=None, semantic_field=scan.find("classification")
        )
        if labels is None:
            raise ModelError(
                f"{path}: has neither Octoseg's labels nor ASPRS classes; name its labels with "
                "--semantic-field, --instance-field and --classes"
            )
        if labels.reviewed is None and (field := scan.find("reviewed")):  # whoever wrote it
            labels = replace(labels, reviewed=(scan.fields[field] > 0).astype(np.uint8))
        return cls(scan, labels)
