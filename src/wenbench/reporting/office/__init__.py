"""Tables for a thesis or a paper: built once as data, and written for Word and for Excel."""
