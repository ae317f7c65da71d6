"""The search for a design that tells trial windows, or models, apart."""

CS_DIVISORS = (1, 2, 4, 8)
"""A search tries the planned length of CS divided by each. Each is a job of the workflow."""
