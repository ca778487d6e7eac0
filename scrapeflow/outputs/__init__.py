"""The outputs of a run, which commit together, and what a run must meet before they do."""
