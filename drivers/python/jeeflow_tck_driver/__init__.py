"""Lets jeeflow-tck test the Python jeeflow stack, or a repository written for it."""

from .address import Address

__all__ = ["Address"]
