"""Explains why the figure of an approved query changed from one period to the next."""
