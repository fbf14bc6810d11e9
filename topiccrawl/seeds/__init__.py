"""Seeds, from what users type or keep in files to the sites that they name."""
