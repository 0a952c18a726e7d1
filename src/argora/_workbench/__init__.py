"""The workbench: a local page for editing key points, reviewing matches, auditing and exporting."""
