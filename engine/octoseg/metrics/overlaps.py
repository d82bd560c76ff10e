"""How a scene's predicted and true instances overlap: all that the instance metrics need."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from octoseg.labels.instances import Floats, Instances, Ints


@dataclass(frozen=True)
class Overlaps:
    predicted_classes: Ints
    predicted_sizes: Ints
    confidences: Floats
    void_shared: Floats  # how many of each prediction's points are void
    true_classes: Ints
    true_sizes: Ints
    # The pairs of one class that share points, by true instance and then by prediction:
    predictions: Ints
    truths: Ints
    shared: Ints

    @classmethod
    def between(
        cls, predicted: Instances, true: Instances, is_void: NDArray[np.bool_]
    ) -> "Overlaps":
        """True instances must not overlap. A prediction is not blamed for `is_void` points."""
        truth_of_point = np.full(len(is_void), -1)
        truth_of_point[true.points] = true.owners
        truth = truth_of_point[predicted.points]
        counted = np.flatnonzero(truth >= 0)
        counted = counted[
            true.classes[truth[counted]] == predicted.classes[predicted.owners[counted]]
        ]
        pairs = (
            coo_array(
                (
                    np.ones(len(counted), dtype=np.int64),
                    (truth[counted], predicted.owners[counted]),
                ),
                shape=(len(true) + 1, len(predicted) + 1),
            )
            .tocsr()
            .tocoo()
        )
        void_shared = np.bincount(
            predicted.owners, is_void[predicted.points], minlength=len(predicted)
        )
        return cls(
            predicted_classes=predicted.classes,
            predicted_sizes=predicted.sizes,
            confidences=predicted.confidences,
            void_shared=void_shared.astype(float),
            true_classes=true.classes,
            true_sizes=true.sizes,
            predictions=pairs.col,
            truths=pairs.row,
            shared=pairs.data,
        )

    @property
    def ious(self) -> Floats:
        unions = self.predicted_sizes[self.predictions] + self.true_sizes[self.truths] - self.shared
        return self.shared / unions
