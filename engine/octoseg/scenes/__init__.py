"""Generated, labelled scans: training data, the demo and test input."""
