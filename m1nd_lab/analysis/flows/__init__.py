"""Where values go, and which locks are held on the way."""
