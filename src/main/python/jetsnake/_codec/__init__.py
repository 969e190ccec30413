"""How values cross between processes and languages."""
