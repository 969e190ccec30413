"""What a handler imports, and how one is called. It works without a member."""
