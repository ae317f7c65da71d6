import ast
import doctest
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from forewarn import ROOT, api
from tests.analysis.made_studies import make_study
from tests.manual import page


def test_each_name_is_what_a_type_checker_takes_it_for():
    source = ast.parse(Path(api.__file__).read_text(encoding="utf-8"))
    declared = {
        name.name: f"{node.module}:{name.name}"
        for node in ast.walk(source)
        if isinstance(node, ast.ImportFrom)
        for name in node.names
    }
    for name in set(api.__all__) - {"StudyTables"}:
        assert getattr(api, name) is resolve_name(declared[name])


def test_an_unknown_name_cannot_be_imported():
    with pytest.raises(ImportError, match="fit_models"):
        from forewarn.api import fit_models  # noqa: F401


def test_importing_it_loads_no_slow_library():
    program = "import sys, forewarn.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], encoding="utf-8").split()
    assert "pandas" in loaded
    assert not {"matplotlib", "numba", "wasmtime", "pynwb", "serial"} & set(loaded)


def test_its_page_lists_every_name():
    listed = re.findall(r"`(\w+)[`(]", page("reference/python.md"))
    assert set(api.__all__) - set(listed) == set()


def test_its_examples_give_what_they_show(tmp_path, monkeypatch):
    make_study(tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(api)
    assert attempted and not failed
    assert Path("ratios.png").exists()


def test_the_manual_imports_only_from_it():
    for path in (ROOT / "docs").glob("*.md"):
        if path.name != "modelling.md":
            modules = re.findall(r"(?m)^(?:from|import) (forewarn\S*)", page(path.name))
            assert set(modules) <= {"forewarn.api"}, path.name
