"""What is learned, and lasts."""
