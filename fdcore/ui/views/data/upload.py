"""The Data page's drop zone and its table of recordings."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit import column_config as columns

from fdcore.core.display import listed
from fdcore.core.errors import InputError
from fdcore.data.dataset import Dataset
from fdcore.data.metadata import COLUMNS, LAYOUT, WATCHING
from fdcore.data.patterns import PATTERN_HELP
from fdcore.data.readers.contents import WindowsError
from fdcore.data.source import Source
from fdcore.ui.messages import literal, note, show_error
from fdcore.ui.runtime import jobs, state
from fdcore.ui.storage.upload_table import SIDE, USE, Row, UploadTable
from fdcore.ui.storage.uploads import Dropped
from fdcore.ui.views.data.columns import reading_panel
from fdcore.ui.widgets.details import bound_details
from fdcore.ui.widgets.inputs import bound, remembered
from fdcore.ui.widgets.output import download
from fdcore.ui.widgets.pickers import LOADING, load_data
from fdcore.ui.widgets.uploader import FORMATS, ask_about_repairs, show_left_out, uploader

# A cell that is being typed in reaches the server just after the click that leaves it.
EDIT_SECONDS = 0.7
_COLUMNS = {
    USE: columns.CheckboxColumn("Use", width=70, pinned=True),
    "path": columns.TextColumn("File", disabled=True, pinned=True),
    **{
        name: columns.TextColumn(fact.title, help=fact.help, width=130 if name == "label" else None)
        if fact.units is None
        else columns.NumberColumn(fact.title, help=fact.help, min_value=0, format="%.10g")
        for name, fact in COLUMNS.items()
    },
    SIDE: columns.SelectboxColumn("Side", options=["train", "test"], help="Test rows never train."),
    "holds": columns.TextColumn("Channels in the file", disabled=True),
}


@dataclass
class UploadState:
    """The table of an upload, and the last one that Start over put aside.

    `used` is the table that was last loaded, and `source` that of the data set which it gave.
    `version` counts the changes that the grid did not make itself, each of which draws it anew.
    """

    table: UploadTable = field(default_factory=UploadTable)
    discarded: UploadTable | None = None
    used: UploadTable | None = None
    source: Source | None = None
    version: int = 0
    refusal: InputError | None = None
    name: str = "upload"

    def keep(self, table: UploadTable, *, redraw: bool = True) -> None:
        if table is not self.table and not jobs.is_running(LOADING):
            jobs.forget_job(LOADING)  # Its error was about the table as it was.
        self.table, self.version = table, self.version + redraw

    def keep_when_read(self, make: Callable[[], UploadTable]) -> None:
        """Change the table in the background, since files may have to be read for it."""

        def keep(table: UploadTable) -> None:
            # After a reload, the job ends in another workspace than it began in.
            state.of(type(self)).keep(table)

        jobs.start_job(self.name, lambda: make().read(), title="Reading files", then=keep)

    def receive(self, files: list[Dropped]) -> None:
        self.keep_when_read(partial(self.table.with_files, files))

    def set(self, name: str, value: Any) -> None:
        self.keep(replace(self.table, **{name: value}).read())

    def edit(self, rows: list[Row], cells: dict[str, Any]) -> None:
        self.keep_when_read(self.table.edited({row.key: cells for row in rows}).read)

    def fill(self, column: str, value: Any) -> None:
        table = replace(self.table, fills=self.table.fills | {column: value})
        # Without a time column, trimming waits for a rate.
        if column in LAYOUT or (column == "sample_rate" and self.table.left_out):
            self.keep_when_read(table.read)
        else:
            self.keep(table)

    def start_over(self) -> None:
        if self.used:  # The next recordings must not be scored on the test set of these.
            state.workspace().test, self.used = None, None
        self.discarded = self.table
        self.keep(UploadTable())

    def is_source_of(self, data: Dataset | None) -> bool:
        return bool(self.used and data and data.source == self.source)


@dataclass
class TestUploadState(UploadState):
    name: str = "test upload"


def upload_editor(*, as_test: bool) -> None:
    kept = state.of(TestUploadState if as_test else UploadState)
    table, busy = kept.table, jobs.is_running(kept.name)
    drop = partial(uploader, receive=kept.receive, disabled=busy)
    files, folder = st.columns(2)
    with files:
        drop("Files or a zip", key="drop-files", accept_multiple_files=True, help=FORMATS)
    with folder:
        drop("A whole folder", key="drop-folder", accept_multiple_files="directory")
    with st.container():
        jobs.show_job(kept.name)
        if not (table.upload.files or table.upload.refused):
            st.caption(
                "A subfolder for each class gives the labels, and a manifest among the files "
                "fills in the rest. Or drop loose files, and label them in the table that appears."
            )
            if kept.discarded:
                st.button("Bring the table back", on_click=partial(kept.keep, kept.discarded))
            return
        show_left_out(table.left_out)
        if len(table.rows) < len(table.all_rows):
            st.caption(
                "To trim a file or overrule the reader, switch on **Show how a file is read**."
            )
        ask_about_repairs(kept.name, table.upload, table.options, partial(kept.set, "upload"))
    if busy:
        return
    bound_details(kept.name, table.fills, kept.fill, placeholder="for empty cells")
    for row in (row for row in table.all_rows if isinstance(row.problem, WindowsError)):
        load = partial(table.load_windows, row)
        use = partial(load_data, load, title="Loading windows", as_test=as_test, own=True)
        label = f"Use {literal(row.member.name)} as ready-cut windows"
        st.button(label, type="primary", on_click=use)
    if table.rows:
        _grid(kept, table)
        _label_source(kept, table)
    if len(table.all_rows) > 0 and remembered(
        st.toggle, "Show how a file is read", key=f"{kept.name}-reading", default=False
    ):
        with st.container(border=True):
            reading_panel(table, kept.name, f"{kept.name}-{kept.version}", kept.edit)
    _advice(kept, table)
    with st.container(horizontal=True):
        if table.rows:
            _actions(kept, table, as_test)
        st.button("Start over", type="tertiary", on_click=kept.start_over)


def is_edited() -> bool:
    """Whether the data or the test set came from an upload whose table has changed since."""
    return any(
        kept.is_source_of(data) and kept.used is not kept.table
        for kept in (state.of(UploadState), state.of(TestUploadState))
        for data in (state.dataset(), state.test_set())
    )


def _label_source(kept: UploadState, table: UploadTable) -> None:
    with st.container(horizontal=True):
        bound(
            st.text_input, "Pattern of names", key=f"{kept.name}-pattern", value=table.pattern,
            on_change=lambda pattern: kept.set("pattern", pattern.strip()), help=PATTERN_HELP,
            placeholder="{label}_{rpm}.mat", width=280,
        )  # fmt: skip
        bound(
            st.selectbox, "Take the labels from", key=f"{kept.name}-labels",
            value=table.label_level, options=table.label_choices(),
            on_change=partial(kept.set, "label_level"),
            help="Any folders above the chosen ones give the condition. Labels that you typed, or "
            "that a manifest or the pattern gives, stay as they are.",
        )  # fmt: skip


def _grid(kept: UploadState, table: UploadTable) -> None:
    key = f"{kept.name}-table-{kept.version}"

    def edit() -> None:
        typed = st.session_state[key]["edited_rows"]
        changes = {table.rows[int(position)].key: cells for position, cells in typed.items()}
        try:
            edited = kept.table.edited(changes)
        except InputError as error:
            kept.refusal, kept.version = error, kept.version + 1
        else:
            kept.keep(edited, redraw=len(edited.rows) != len(table.rows))

    frame = table.frame()
    frame["holds"] = [", ".join(row.channels) for row in table.rows]
    rare = [name for name in (*LAYOUT, *WATCHING) if name not in ("start", "stop")]
    unset = [name for name in rare if frame[name].isna().all()]
    order = [name for name in _COLUMNS if name not in ("holds", SIDE, *unset)]
    order.insert(order.index("channel") + 1, "holds")
    is_guessed = any(row.member.side for row in table.rows)
    order.insert(order.index("label" if is_guessed else "specimen") + 1, SIDE)
    st.container(key="upload-table").data_editor(
        frame,
        key=key,
        on_change=edit,
        column_config=_COLUMNS,
        column_order=order,
        hide_index=True,
        placeholder="",
        height=300 if len(frame) > 8 else "content",
    )
    if kept.refusal:
        show_error(kept.refusal, then="The cell is as it was.")
        kept.refusal = None


def _advice(kept: UploadState, table: UploadTable) -> None:
    ticked = [row for row in table.rows if row.cells[USE]]
    needs = []
    if unrated := sum("sample_rate" not in row.cells for row in ticked):
        files = "1 file states" if unrated == 1 else f"{unrated} files state"
        needs.append(f"{files} no sample rate: type it above.")
    if unlabelled := sum("label" not in row.cells for row in ticked):
        rows = "1 recording needs" if unlabelled == 1 else f"{unlabelled} recordings need"
        needs.append(f"{rows} a label: choose where from, or double-click a cell to type one.")
    if needs:
        st.info(" ".join(needs), icon=":material/edit:")
    unticked = [row.member for row in table.rows if not row.cells[USE]]
    for why in dict.fromkeys(member.left_out for member in unticked if member.left_out):
        names = [member.name for member in unticked if member.left_out == why]
        note(f"Not ticked, because of {why}: {listed(names)}.")
    if table.is_split:
        tested = [row.member.name for row in table.side(test=True)]
        note(f"{listed(tested)} will be the test set, and the other recordings will train.")
    if any(len(row.channels) > 1 and "channel" not in row.cells for row in ticked):
        note("Some files hold several channels. All of them feed the model unless you name one.")
    if table.catalog.notes:
        note(" ".join(table.catalog.notes))
    if overruled := [row.member.name for row in table.rows if row.overruled]:
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Your edits overrule a manifest for {listed(overruled)}.")
            st.button("Follow the manifest", on_click=lambda: kept.keep(table.yielding()))


def _actions(kept: UploadState, table: UploadTable, as_test: bool) -> None:
    def manifest(test: bool) -> bytes:
        time.sleep(EDIT_SECONDS)
        return kept.table.manifest_file(test=test)

    if kept.used is table and kept.is_source_of(state.test_set() if as_test else state.dataset()):
        if st.button("Score it", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("pages/pipeline.py")
    else:
        st.button(
            "Use as the test set" if as_test else "Use these recordings",
            type="primary",
            disabled=jobs.is_running(LOADING) or jobs.is_held_back(),
            on_click=partial(_use, kept, as_test),
        )
    download("Manifest", partial(manifest, False), "manifest.csv")
    if table.is_split:
        download("Test manifest", partial(manifest, True), "test-manifest.csv")


def _use(kept: UploadState, as_test: bool) -> None:
    table = kept.table

    def load() -> tuple[Dataset, Dataset | None]:
        if as_test:
            return table.load(test=table.is_split), None
        return table.load(), table.load(test=True) if table.is_split else None

    def use(loaded: tuple[Dataset, Dataset | None]) -> None:
        data, test = loaded
        if as_test:
            state.set_dataset(data, as_test=True)
        else:
            state.set_own_dataset(data, test)
        present = state.of(type(kept))
        present.used, present.source = table, data.source

    jobs.start_job(LOADING, load, title="Loading recordings", then=use)
