"""SoftGroup++ (arXiv 2209.08263): soft grouping, and a top-down refinement of each proposal."""
