"""What an edit needs to know, and making it."""
