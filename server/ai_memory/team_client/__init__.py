"""This machine as the client of a team server. Hooks never wait for any of it but a start."""
