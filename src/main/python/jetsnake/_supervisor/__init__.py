"""The parent of every process that one stage runs on one member."""
