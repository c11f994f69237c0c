"""Bytes to rows: any file or folder becomes records, which are frames of strings."""
