"""Ports and compares calls by their meanings. It knows no framework, and needs none installed."""
