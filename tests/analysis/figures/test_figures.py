import re

import pandas as pd
import pytest
from matplotlib.layout_engine import ConstrainedLayoutEngine

from forewarn.analysis.figures.geometry import saddle_mesh
from forewarn.analysis.figures.panels import nothing_to_show, panel_grid, parts_by_name
from forewarn.analysis.figures.saving import save_figure, save_with_table
from forewarn.analysis.figures.style import styled
from forewarn.analysis.theory.adequacy import saddle


@pytest.mark.parametrize(("count", "shape"), [(1, (1, 1)), (3, (1, 3)), (4, (2, 2)), (7, (3, 3))])
def test_panels_fill_their_rows_evenly_and_each_row_has_one_y_label(count, shape):
    table = pd.DataFrame({"cue": list("abcdefg"[:count])})
    figure, panels = panel_grid(parts_by_name(table, "cue"), most_columns=3)
    assert figure.axes[0].get_gridspec().get_geometry() == shape
    assert [own["cue"].item() for _, own in panels] == [a.get_title() for a in figure.axes]
    assert sum(axes.yaxis.label.get_visible() for axes in figure.axes) == shape[0]


def test_the_saddle_that_is_drawn_is_the_one_that_models_are_scored_against():
    x, y, z = saddle_mesh().reshape(3, -1)
    with_cs = x + z > 0
    assert with_cs.sum() > 100
    assert y[with_cs] == pytest.approx(saddle(x[with_cs], z[with_cs]))


@pytest.mark.parametrize("suffix", [".svg", ".pdf", ".PNG"])
def test_a_figure_saved_on_another_date_has_the_same_bytes(suffix, tmp_path, monkeypatch):
    for day in (1, 2):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * 86_400))
        save_figure(nothing_to_show(), tmp_path / f"{day}{suffix}")
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first == second


@pytest.mark.filterwarnings("error")  # matplotlib warns of a letter that no font has
@pytest.mark.parametrize("text", ["Δp − 0.5 ± SE", "Group Ж, côté"])
def test_a_pdf_embeds_dejavu_for_any_letter_that_dejavu_has(text, tmp_path):
    figure = nothing_to_show()
    figure.texts[0].set_text(text)
    save_figure(figure, tmp_path / "figure.pdf")
    fonts = re.findall(rb"/BaseFont\s+/\w+\+([\w-]+)", (tmp_path / "figure.pdf").read_bytes())
    assert set(fonts) == {b"DejaVuSans"}


def test_a_figure_is_laid_out_once_for_all_its_files(tmp_path, monkeypatch):
    layouts = []
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda _, each: layouts.append(each))
    table = pd.DataFrame({"cue": ["tone"]})
    with styled():
        figure, _ = panel_grid(parts_by_name(table, "cue"))
    save_with_table(figure, table, tmp_path / "figure")
    assert layouts == [figure]
