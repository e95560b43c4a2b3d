"""A server that others share: its users, what each may do, and the log of what they did."""
