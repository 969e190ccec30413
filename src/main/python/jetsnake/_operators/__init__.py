"""The handlers that run a Python program's steps."""
