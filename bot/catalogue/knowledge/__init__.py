"""What the measured rows and the team's notes say about keys, codes, units and old tables."""
