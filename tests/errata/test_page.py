import re
from pathlib import Path

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs/errata.md"


def test_the_page_names_each_test_once_under_its_file():
    on_the_page, file = [], None
    for name in re.findall(r"\btest_\w+(?:\.py)?", PAGE.read_text()):
        if name.endswith(".py"):
            file = name
        else:
            on_the_page.append((file, name))
    in_the_files = [
        (path.name, name)
        for path in HERE.glob("test_*.py")
        if path != Path(__file__)
        for name in re.findall(r"^def (test_\w+)", path.read_text(), re.MULTILINE)
    ]
    assert sorted(on_the_page) == sorted(in_the_files) != []
