"""What one cell or one column holds. Formats and columns both judge by it."""
