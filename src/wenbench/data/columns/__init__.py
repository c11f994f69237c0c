"""Rows to a dataset's inputs and labels: what each column is for, and which rows are kept."""
