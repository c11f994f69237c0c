"""Findings and numbers in words, in the report's language."""
