"""Answers as compact text, Mermaid and DOT, and the reply budget."""
