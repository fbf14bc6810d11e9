import re

import pytest

from support.programs import topiccrawl
from topiccrawl.study import open_study

# Not pydantic: Typer itself checks a command's arguments with it.
HEAVY = {"scrapy", "twisted", "aiohttp", "numpy", "pandas", "scipy", "sklearn", "networkx", "matplotlib"}
HEAVY |= {"gensim", "jieba", "pymongo", "redis", "tldextract", "torch"}


@pytest.mark.parametrize("line", ["--help", "status s.sqlite"])
def test_no_heavy_library_is_loaded(tmp_path, line):
    open_study(tmp_path / "s.sqlite", create=True).close()
    done = topiccrawl(*line.split(), cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in loaded
    assert not loaded & HEAVY
