"""Scholar homepages: a label for each line, and a profile from the labelled lines."""
