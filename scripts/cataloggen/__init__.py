"""Generates src/catalog/catalog.json from real downloads. Run it through scripts/catalog."""
