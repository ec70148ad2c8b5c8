"""The user's files: listing, decoding, watching and path rules."""
