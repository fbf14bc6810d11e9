"""The lists in the packages' `data` folders. Most hold entries separated by white space, with `#` comments."""

from importlib.resources import files


def list_lines(text: str) -> list[list[str]]:
    """The entries of each line that has any."""
    lines = (line.partition("#")[0].lower().split() for line in text.splitlines())
    return [entries for entries in lines if entries]


def shipped_text(package: str, name: str) -> str:
    return files(package).joinpath("data", name).read_text(encoding="utf-8")


def shipped_lines(package: str, name: str) -> list[list[str]]:
    return list_lines(shipped_text(package, name))


def whole_lines(package: str, name: str) -> list[str]:
    """The lines of a list whose entries keep their spaces and capitals."""
    return [line for line in shipped_text(package, name).splitlines() if line and line[0] != "#"]


def shipped_entries(package: str, name: str) -> frozenset[str]:
    return frozenset(entry for line in shipped_lines(package, name) for entry in line)
