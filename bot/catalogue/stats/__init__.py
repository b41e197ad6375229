"""What the rows of each table show, measured when the index is built."""
