"""Where the files are: a path, a sample or a download, and what a folder holds."""
