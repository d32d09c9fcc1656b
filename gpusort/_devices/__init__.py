"""Where work can run: listing, opening and tuning devices, and choosing among them."""
