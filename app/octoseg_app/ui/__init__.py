"""The widgets. They read the model, listen to its changes and call controllers."""
