"""Fitting a score onto a number of pages."""
