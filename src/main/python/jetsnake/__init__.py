"""Jetsnake's Python side. It is present in every worker and needs only the standard library."""
