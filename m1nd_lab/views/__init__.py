"""Results as HTML, SVG and widgets. Only this package knows Jupyter."""
