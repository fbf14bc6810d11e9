import io
import zipfile

import numpy as np
import pytest

from topiccrawl.errors import UserError
from topiccrawl.models import file
from topiccrawl.models.file import load_model, save_model


@pytest.fixture
def path(tmp_path):
    save_model(tmp_path / "m", "classifier", {"labels": ["体育"]}, {"weights": np.eye(50)})
    return tmp_path / "m"


def test_round_trip(path):
    settings, arrays = load_model(path, "classifier")
    assert settings == {"labels": ["体育"]}
    assert np.array_equal(arrays["weights"], np.eye(50))


def test_another_kind_is_refused(path):
    with pytest.raises(UserError, match="is a classifier model, not a scholar model"):
        load_model(path, "scholar")


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(file, "FORMAT", file.FORMAT + 1)
        save_model(path, "classifier", {}, {})
    with pytest.raises(UserError, match="upgrade topiccrawl"):
        load_model(path, "classifier")


def test_a_model_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(file, "LARGEST_MODEL", 5000)
    with pytest.raises(UserError, match="unpacks to more"):
        load_model(path, "classifier")


@pytest.mark.parametrize("size", [0, 10, 200])
def test_a_cut_off_file_is_refused(path, size):
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(UserError, match="damaged"):
        load_model(path, "classifier")


@pytest.mark.parametrize("field", [6, 8, 10], ids=["version", "password", "method"])
def test_a_damaged_zip_directory_is_refused(path, field):
    data = bytearray(path.read_bytes())
    data[data.rindex(b"PK\x01\x02") + field] |= 0x41
    path.write_bytes(data)
    with pytest.raises(UserError, match="damaged"):
        load_model(path, "classifier")


def test_pickled_arrays_are_not_read(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.npy", pickled.getvalue())
    with pytest.raises(UserError, match="damaged"):
        load_model(path, "classifier")


def test_a_failed_save_keeps_the_earlier_model(path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        save_model(path, "classifier", {}, {"objects": np.array([{}])})
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_other_files_are_never_overwritten(tmp_path):
    (tmp_path / "train.csv").write_text("label,text\n")
    with pytest.raises(UserError, match="is not a model"):
        save_model(tmp_path / "train.csv", "classifier", {}, {})
    assert (tmp_path / "train.csv").read_text() == "label,text\n"
