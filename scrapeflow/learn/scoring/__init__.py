"""Picks the best of the candidates, by what they give on the sample pages."""
