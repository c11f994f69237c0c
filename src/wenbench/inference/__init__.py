"""A saved Classifier, and its answers."""
