"""What an audit starts from: which source is taken as true, and which pieces cannot be checked against it."""
