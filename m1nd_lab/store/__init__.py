"""SQLite, format versions and the state folder."""
