"""Training the classifier of domain, unit and way up."""
