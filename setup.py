"""Lists the packages, three of which live outside the core folder. scrapyd builds its egg from here."""

from setuptools import find_packages, setup

MAPPED = ["analysis", "pipelines", "spiders"]

core = find_packages(include=["topiccrawl", "topiccrawl.*"])
mapped = find_packages(include=MAPPED + [f"{folder}.*" for folder in MAPPED])
setup(packages=core + [f"topiccrawl.{package}" for package in mapped])
