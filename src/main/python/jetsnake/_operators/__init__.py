"""The operators that run a Python program's steps."""
