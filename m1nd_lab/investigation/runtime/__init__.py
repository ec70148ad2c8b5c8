"""What the code does when it runs: recordings of Python, and spans from elsewhere."""
