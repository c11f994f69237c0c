"""Compare text classifiers on Chinese corpora."""
