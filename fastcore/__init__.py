"""Learners in fixed memory."""
