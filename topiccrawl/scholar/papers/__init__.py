"""A page's publications: which lines list them, and the title, authors and venue of each."""
