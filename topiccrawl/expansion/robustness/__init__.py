"""How far a study's members depend on its seeds and its threshold."""

#: Of more seeds than this, a sample is left out in turn.
MOST_SEEDS = 10
