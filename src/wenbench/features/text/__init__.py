"""Cutting texts into tokens: segmenters, word lists and their cache."""
