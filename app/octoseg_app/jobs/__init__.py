"""Work for the worker thread, as typed requests. torch is imported here, when first needed."""
