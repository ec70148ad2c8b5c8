"""What people and agents did and may do: journal, authority and attention."""
