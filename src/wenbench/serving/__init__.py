"""A saved Classifier behind HTTP. It needs the extra `serve`."""
