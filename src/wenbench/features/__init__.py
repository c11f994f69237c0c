"""Texts and tables to matrices and id sequences."""
