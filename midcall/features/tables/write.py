"""A declared write that adds a row. Its write key goes in a column, so it needs no `check`."""

from datetime import datetime

from midcall.declared import templates
from midcall.declared.mistakes import mistake, mistakes_in
from midcall.declared.source import Outline
from midcall.declared.templates import Text, Values
from midcall.features.tables.place import Inserter, Place, RowRefused
from midcall.toolbox.call import Call
from midcall.toolbox.system import Response

KEY_COLUMN = "write_key"


class TableWrite:
    """Runs and checks one declared tool that adds a `row`."""

    def __init__(self, tool: Outline, place: Place) -> None:
        """Raises SettingsError for a mistake in the declaration."""
        given = tool.given
        if place.inserter is None:
            fix = "rows can be added only to a `sheet`, or to an `sql` table without a `query`"
            raise mistake(f"{tool.key}.table", fix)
        if not given.row:
            raise mistake(f"{tool.key}.row", 'give its cells: { Name = "{name}" }')
        if given.repeatable:
            raise mistake(f"{tool.key}.repeatable", "a repeat would add a second row; leave it out")
        if given.fields or given.cases or given.refused_when or given.not_found_when:
            raise mistake(tool.key, "a new row has no reply for fields or conditions to pick from")
        self._place = place
        self._key_column = next((c for c in given.row if given.row[c] == "{write_key}"), KEY_COLUMN)
        self._written = {**given.row, self._key_column: "{write_key}"}
        with mistakes_in(f"{tool.key}.row"):
            self._cells = {column: templates.parse(each) for column, each in self._written.items()}
            for text in templates.texts(self._cells):
                text.check(tool.types, "body")
        self.names = {name for text in templates.texts(self._cells) for name in text.names}
        self._answer = tool.answer(())
        place.added.update(dict.fromkeys(self._cells))

    def run(self, call: Call, values: Values) -> str | None:
        cells = {column: self._cell(column, values) for column in self._cells}
        try:
            self._inserter.add({c: v for c, v in cells.items() if v is not None}, self._key_column)
        except RowRefused:
            if statuses := self._answer.statuses:
                self._answer.to_write(Response(min(statuses), b""), call, values)
            raise
        self._place.changed()
        return self._answer.confirmation(None, call, values)

    def check(self, call: Call, values: Values) -> str | bool:
        if not self._inserter.holds(self._key_column, str(call.write_key)):
            return False
        return self._answer.confirmation(None, call, values) or True

    def examine(self) -> None:
        self._inserter.examine(self._cells, self._key_column)

    @property
    def _inserter(self) -> Inserter:
        assert self._place.inserter
        return self._place.inserter

    def _cell(self, column: str, values: Values) -> object:
        """A moment keeps its type, since each place has its own way to write one."""
        if not isinstance(text := self._cells[column], Text):
            return text
        value = values.get(str(self._written[column])[1:-1])
        return value if isinstance(value, datetime) else text.value(values)
