"""Teaching a model from the user's corrections."""
