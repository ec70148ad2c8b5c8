"""The lexical index, embeddings, ranking and text search."""
