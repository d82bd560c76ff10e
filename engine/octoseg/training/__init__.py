"""Training a model from generated scenes and labelled scans."""
