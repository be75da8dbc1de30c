"""Advice-operators: their definitions, and what they do to actions."""
