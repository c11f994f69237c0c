"""Sentence vectors from a pretrained encoder whose weights are never trained."""
