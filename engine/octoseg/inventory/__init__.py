"""A row and a footprint for each object: the terrain, the measurements and their files."""
