"""The protocol that every model follows, and the scikit-learn side of it."""
