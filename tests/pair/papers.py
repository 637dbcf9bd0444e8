"""Filled-in documents, as an agent would write them."""

import re
from pathlib import Path


def fill(path, **values):
    """Set headers (`scope_effect`) and sections (`Blocking`), and fill the other placeholders."""
    path = Path(path)
    text = path.read_text()
    for name, value in values.items():
        if name[0].isupper():
            pattern, new = rf"(?s)(?<=## {name.replace('_', '-')}\n).*?(?=\n## |\Z)", f"\n{value}\n"
        else:
            pattern, new = rf"(?m)(?<=^{name.replace('_', ' ')}:).*", f" {value}"
        text, count = re.subn(pattern, lambda _, new=new: new, text, count=1)
        assert count, name
    path.write_text(re.sub(r"\{\{.*?\}\}", "filled", text))
    return path


def fill_brief(path, **values):
    usual = {"playbook": "prototype", "timebox": 30, "commit": "no", "plan": "none"}
    return fill(path, **{**usual, "Scope": "may write:\n- src/", "Verify": "true", **values})
