"""Runs Framelane over an archive on a Ray cluster. The command `framelane-ray` is the only interface."""
