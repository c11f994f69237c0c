"""Our own scikit-learn estimators."""
