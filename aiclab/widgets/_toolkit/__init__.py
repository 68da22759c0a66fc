"""The controls, SVG charts and HTML layout that the widgets share."""
