"""Measures the load driver: its rate beside k6 and Locust, its accuracy and its footprint."""
