"""One module for each format of text, which gives its blocks in the canonical form."""
