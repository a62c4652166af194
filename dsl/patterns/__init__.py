"""The three patterns."""
