"""An investigation as a file for other people: a page, Markdown, a notebook or a trail."""
