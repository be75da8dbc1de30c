"""Logs in, scores and CSV out. docs/logs.md is the manual."""
