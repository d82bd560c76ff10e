"""The widgets around the 3D view. Each listens to the context."""
