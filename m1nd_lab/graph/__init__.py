"""The immutable snapshot and its traversals."""
