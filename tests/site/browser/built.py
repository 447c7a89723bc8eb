"""The built site's pages, and the screens on which they are read."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[3]
PAGES = [
    re.sub(r"(^index)?\.md$", "/", path.relative_to(ROOT / "docs").as_posix()).lstrip("/")
    for path in sorted((ROOT / "docs").rglob("*.md"))
    if "examples" not in path.relative_to(ROOT).parts
]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "color_scheme": "dark"}
DESK = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
