"""A run: finding, measuring and recording it, and handing it over."""
