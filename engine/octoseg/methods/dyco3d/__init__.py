"""DyCo3D (arXiv 2011.13328): a mask decoder is generated for each cluster."""
