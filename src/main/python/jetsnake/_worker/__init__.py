"""The process that imports a user's handler and feeds it batches."""
