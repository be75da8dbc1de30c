"""Helpers and oracles that tests share."""
