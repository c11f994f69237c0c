"""One run: split, fit, score, save; and the review files."""
