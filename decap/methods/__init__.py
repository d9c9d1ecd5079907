"""The table of methods, and each method's steps and wording."""
