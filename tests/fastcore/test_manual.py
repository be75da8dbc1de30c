import re
from pathlib import Path


def test_the_example_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "learners.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert (tmp_path / "model.npz").exists()
