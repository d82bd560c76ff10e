import numpy as np


def agreement(a, b):
    """The share of points with the same class and, ids aside, the same instance."""
    shared = np.zeros((a.instance.max() + 1, b.instance.max() + 1), dtype=int)
    np.add.at(shared, (a.instance, b.instance), 1)
    is_mutual = shared.argmax(axis=0)[shared.argmax(axis=1)] == np.arange(len(shared))
    twin = np.where(is_mutual, shared.argmax(axis=1), -1)
    return float(np.mean((a.semantic == b.semantic) & (twin[a.instance] == b.instance)))
