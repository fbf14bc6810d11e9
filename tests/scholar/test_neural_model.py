import pytest

from support.tiny_encoder import tiny_encoder
from topiccrawl.scholar.labelling.model import open_model
from topiccrawl.scholar.labelling.training import Trainer
from topiccrawl.scholar.lines import LabelledPage

PAGES = [
    LabelledPage(["grants", "ice", "ice"], ["projects"] * 3),
    LabelledPage(["prizes", "ice", "ice"], ["awards"] * 3),
]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder") / "tiny", ["grants prizes ice"]))


def test_the_window_lets_a_heading_label_its_lines(encoder):
    trainer = Trainer(encoder, fine_tune=False, epochs=50)
    results = trainer.compare_widths([(PAGES, PAGES)], [1, 7])
    assert results["width 1"].accuracy < 0.7
    assert results["width 7"].accuracy == 1


@pytest.mark.parametrize("fine_tune", [False, True])
def test_only_fine_tuning_changes_the_encoder_and_the_file_keeps_it(encoder, tmp_path, fine_tune):
    from topiccrawl.models.encoder import Encoder

    model = Trainer(encoder, fine_tune, epochs=10).train(PAGES)
    model.save(tmp_path / "m")
    opened = open_model(tmp_path / "m")
    vector = opened.encoder.encode(["ice"])
    assert vector == pytest.approx(model.encoder.encode(["ice"]))
    assert (vector != pytest.approx(Encoder(encoder).encode(["ice"]), abs=1e-5)) == fine_tune
    assert opened.head(opened.vectors(["ice"])).tolist() == model.head(model.vectors(["ice"])).tolist()
