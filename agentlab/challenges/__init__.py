"""The challenge engine: reads a challenge folder, takes an agent through it, and grades it."""
