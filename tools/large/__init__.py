"""Synthetic profiles for the benchmark. tools/make-large writes them."""
