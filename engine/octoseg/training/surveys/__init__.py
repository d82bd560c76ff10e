"""Real airborne surveys with partial labels, as training examples for the aerial model."""
