"""Files to datasets, by way of sources/, formats/ and columns/; then datasets to splits."""
