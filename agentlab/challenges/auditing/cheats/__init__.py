"""The source of the cheats that the audit plants. Each is read as text, and acts only there."""
