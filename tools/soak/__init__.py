"""A server and a proxy under mixed load, while their broker and their registry restart."""
