"""What the Python adapters share."""
