"""Sample bots. Each file stands alone and can be copied as a start."""
