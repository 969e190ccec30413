"""Runs a stateful handler: in a worker, and in tests without a JVM."""
