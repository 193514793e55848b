"""A tournament server for untrusted bots."""
