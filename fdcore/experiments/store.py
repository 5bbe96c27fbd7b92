"""A folder of saved things, outside the cache. An id cannot be guessed, so it serves as a link."""

import json
import re
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from fdcore.core.errors import InputError
from fdcore.core.folders import home_folder, write_file
from fdcore.core.formats import Format
from fdcore.pipeline.own_parts import with_saved_parts

Saved = TypeVar("Saved", bound=Any)

_ID = re.compile(r"[0-9a-f]{32}")


class Store(Generic[Saved]):
    """`record` is a dataclass of an id, a name, the time of saving and the thing itself."""

    def __init__(self, record: type[Saved], format: Format) -> None:
        self._record, self._format, self.kind = record, format, format.kind

    def save(self, thing: object, name: str) -> Saved:
        saved = self._record(secrets.token_hex(16), name, datetime.now(UTC), thing)
        document = self._format.stamped(self._adapter.dump_python(saved, mode="json"))
        write_file(self._path(saved.id), json.dumps(document), private=True)
        return saved

    def load(self, saved_id: str) -> Saved:
        try:
            text = self._path(saved_id).read_bytes()
        except OSError:
            raise InputError(f"No {self.kind} is saved under that id.") from None
        try:
            document = json.loads(text, object_hook=with_saved_parts)
            return self._adapter.validate_python(self._format.upgraded(document))
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"The file of {self.kind} {saved_id} is damaged.") from None

    def load_all(self) -> list[Saved]:
        """Return those that open, newest first. `load` says why another does not."""
        items = []
        for saved_id in self.ids():
            with suppress(InputError):
                items.append(self.load(saved_id))
        return sorted(items, key=lambda item: item.saved, reverse=True)

    def ids(self) -> set[str]:
        return {path.stem for path in self._folder.glob("*.json")}

    def delete(self, saved_id: str) -> None:
        self._path(saved_id).unlink(missing_ok=True)

    @cached_property
    def _adapter(self) -> TypeAdapter[Saved]:
        return TypeAdapter(self._record)

    @property
    def _folder(self) -> Path:
        return home_folder() / f"{self.kind}s"

    def _path(self, saved_id: str) -> Path:
        if not _ID.fullmatch(saved_id):
            raise InputError(f"A {self.kind}'s id is 32 hexadecimal digits, as in its link.")
        return self._folder / f"{saved_id}.json"
