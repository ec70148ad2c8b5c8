"""What an edit will touch."""
