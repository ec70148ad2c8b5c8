"""Facts to edges: scopes, imports and types. Knows no grammar."""
