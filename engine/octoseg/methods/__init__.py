"""The methods. `octoseg.registry` names them, and nothing else in the engine imports them."""
