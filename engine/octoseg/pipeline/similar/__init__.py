"""Find similar: from a few objects to the others like them, without any teaching."""
