"""Counting tokens' n-grams, and selecting and weighting them."""
