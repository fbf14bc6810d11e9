"""Every notebook runs from top to bottom on the demo's study."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from support.programs import ROOT, environment, topiccrawl

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder laid out like a checkout after `make demo`."""
    folder = tmp_path_factory.mktemp("project")
    topiccrawl("demo", cwd=folder)
    shutil.copytree(ROOT / "notebooks", folder / "notebooks")
    return folder


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_and_shows_something(project, path):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "notebooks are stored without outputs"
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": project / "notebooks"}})
    client.execute(env=environment())
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("data" in output for output in outputs)
    assert not [output.text for output in outputs if "Warning" in output.get("text", "")]
