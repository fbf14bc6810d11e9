"""Scholars' homepages as profiles.

A page is cut into `lines`, and a model of `labelling` gives each a label. `profile` reads the labelled lines, with
`names`, `contact`, `careers` and `papers` for its fields. `homepages` tells which pages are homepages, `table` joins
each person's pages, `corrections` adds the user's word, and `exports` turns the people into tables.
"""
