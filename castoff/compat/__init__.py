"""Keeps every released name working. Only the import root imports this.

`moved` says where each name went, and `finder` makes the old imports lead there. Each other module
is an adapter, for a released function or class whose successor is called differently.
"""
