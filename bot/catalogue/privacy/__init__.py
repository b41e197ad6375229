"""Which columns and values are personal, and who may see them."""
