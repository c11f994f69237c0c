"""From finished runs to entries, their ranking and the verdict, as plain data."""
