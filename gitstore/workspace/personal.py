"""`Workspace.personal`: the user's own memories, together with the importers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, BinaryIO

from gitstore.base.files import StrPath
from gitstore.memory.personal.api import Personal

if TYPE_CHECKING:
    from gitstore.importers.adopt import ImportReport


class PersonalMemories(Personal):
    def import_from(self, source: StrPath | BinaryIO | None = None, **options: Any) -> ImportReport:
        from gitstore.importers.run import Options, import_for_user

        return import_for_user(self, self._checkout, source, Options(**options))
