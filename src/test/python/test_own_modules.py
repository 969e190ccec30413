import pickle
import sys

from jetsnake._driver.own_modules import sources_for


def test_modules_that_a_function_imports_as_it_runs_are_found_without_running_them(tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/__init__.py").write_text("from . import rules")
    (tmp_path / "models/rules.py").write_text("import json")
    (tmp_path / "models/large.py").write_text("MODEL = open('/only/on/the/members')")
    (tmp_path / "unused.py").write_text("")
    (tmp_path / "lazy_steps.py").write_text("def score(item):\n    from models.large import MODEL\n")
    monkeypatch.syspath_prepend(tmp_path)
    found = sources_for([pickle.dumps(__import__("lazy_steps").score)])
    assert list(found) == ["lazy_steps", "models", "models.large", "models.rules"]
    assert "models" not in sys.modules
