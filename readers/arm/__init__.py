"""Reading an ARM template as a source: Studio's export, adfgen's own, or compiled Bicep."""
