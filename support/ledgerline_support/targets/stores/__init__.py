"""Throwaway Postgres and Redis."""
