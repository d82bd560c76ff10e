"""Teaching a class to a small network of its own, with the voxel size and the inputs that it needs.

One network cannot change those without forgetting its other classes.
"""
