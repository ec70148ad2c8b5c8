"""Bounded investigations that end in proof, and work handed to another agent."""
