"""The domains. `octoseg.registry` names them; each defines a `GENERATOR` and a `PRESET`."""
