"""Parsing, printing and analysing the scripts of mapping data flows. Loaded only on demand."""
