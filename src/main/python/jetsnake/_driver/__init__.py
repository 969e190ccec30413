"""Drives pipelines from a Python program. It needs Py4J and cloudpickle, and never runs in a worker."""
