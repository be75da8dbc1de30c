"""Segway RMP 50, 100 and 200, over their USB serial link."""
