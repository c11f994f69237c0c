"""Files to datasets: reading, cleaning, auditing and splitting."""
