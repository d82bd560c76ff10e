"""A folder of scans with one schema, labelled one by one and exported as a data set."""
