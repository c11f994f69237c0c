"""The report's charts and heatmaps, as SVG, PDF and PNG."""
