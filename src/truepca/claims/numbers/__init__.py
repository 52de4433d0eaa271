"""The numbers in a claim: how each is read from text, and how precise its digits make it."""
