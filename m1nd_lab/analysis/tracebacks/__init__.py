"""From the text of a traceback to the project's code: parse it, place its frames, rank them."""
