"""Prompt builders, written as agents write them. ../kinds.py has their verdicts."""
