"""The record linker, and what it needs to know about sponsors and donors."""
