"""Sub-commands of `topiccrawl`, registered as entry points."""
