"""DeCAP's steps, DeCAP+'s evidence check, and every prompt's wording."""
