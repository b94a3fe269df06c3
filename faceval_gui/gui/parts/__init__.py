"""Widgets and dialogs that several views are built from."""
