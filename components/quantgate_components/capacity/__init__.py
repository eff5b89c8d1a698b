"""How much one replica needs, and how much it can take."""
