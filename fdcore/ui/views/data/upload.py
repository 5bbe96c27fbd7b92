"""The Data page's drop zone and its table of recordings."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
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
from fdcore.ui.storage.upload_table import LATE_COPY, SIDE, USE, Row, UploadTable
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
        name: columns.TextColumn(one.title, help=one.help, width=130 if name == "label" else None)
        if one.units is None
        else columns.NumberColumn(one.title, help=one.help, min_value=0, format="%.10g")
        for name, one in COLUMNS.items()
    },
    SIDE: columns.SelectboxColumn("Side", options=["train", "test"], help="Test rows never train."),
    "holds": columns.TextColumn("Channels in the file", disabled=True),
}


@dataclass
class UploadState:
    """The table of an upload, and the last one that Start over put aside.

    `used` is the table that was last loaded, with the source of the data set that it gave.
    `version` counts the changes that the grid did not make itself, each of which draws it anew.
    """

    table: UploadTable | None = None
    discarded: UploadTable | None = None
    used: tuple[UploadTable, Source | None] | None = None
    version: int = 0
    refusal: InputError | None = None
    name: str = "upload"


@dataclass
class TestUploadState(UploadState):
    name: str = "test upload"


def upload_editor(*, as_test: bool) -> None:
    kind = TestUploadState if as_test else UploadState
    own = state.of(kind)
    table, busy = own.table, jobs.is_running(own.name)

    def receive(files: list[Dropped]) -> None:
        _read(own, partial((table or UploadTable()).with_files, files))

    drop = partial(uploader, receive=receive, disabled=busy)
    files, folder = st.columns(2)
    with files:
        drop("Files or a zip", key="drop-files", accept_multiple_files=True, help=FORMATS)
    with folder:
        drop("A whole folder", key="drop-folder", accept_multiple_files="directory")
    with st.container():
        jobs.show_job(own.name)
        if table is None:
            st.caption(
                "A subfolder for each class gives the labels, and a manifest among the files "
                "fills in the rest. Or drop loose files, and label them in the table that appears."
            )
            if own.discarded:
                st.button("Bring the table back", on_click=partial(_keep, own, own.discarded))
            return
        show_left_out(table.left_out)
        if len(table.rows) < len(table.all_rows):
            st.caption(
                "To trim a file or overrule the reader, switch on **Show how a file is read**."
            )
        ask_about_repairs(own.name, table.upload, table.options, partial(_set, own, "upload"))
    if busy:
        return
    bound_details(own.name, table.fills, partial(_fill, own), placeholder="for empty cells")
    for row in (row for row in table.all_rows if isinstance(row.problem, WindowsError)):
        load = partial(table.load_windows, row)
        use = partial(load_data, load, title="Loading windows", as_test=as_test, own=True)
        label = f"Use {literal(row.member.name)} as ready-cut windows"
        st.button(label, type="primary", on_click=use)
    if table.rows:
        _grid(own, table)
        _label_source(own, table)
    if len(table.all_rows) > 0 and remembered(
        st.toggle, "Show how a file is read", key=f"{own.name}-reading", default=False
    ):
        with st.container(border=True):
            reading_panel(table, own.name, f"{own.name}-{own.version}", partial(_change, own))
    _advice(own, table)
    with st.container(horizontal=True):
        if table.rows:
            _actions(own, table, as_test)
        st.button("Start over", type="tertiary", on_click=partial(_start_over, own))


def is_edited() -> bool:
    """Whether the data or the test set came from an upload whose table has changed since."""
    sources = [data.source for data in (state.dataset(), state.test_set()) if data]
    return any(
        own.table and own.used and own.used[1] in sources and own.used[0] is not own.table
        for own in (state.of(UploadState), state.of(TestUploadState))
    )


def _read(own: UploadState, make: Callable[[], UploadTable]) -> None:
    """Change the table in the background, since files may have to be read for it."""
    kind = type(own)  # After a reload, the job ends in another workspace than it began in.

    def work() -> UploadTable:
        return make().read()

    jobs.start_job(
        own.name, work, title="Reading files", then=lambda new: _keep(state.of(kind), new)
    )


def _keep(own: UploadState, table: UploadTable | None, *, redraw: bool = True) -> None:
    if table is not own.table and not jobs.is_running(LOADING):
        jobs.forget_job(LOADING)  # Its error was about the table as it was.
    own.table, own.version = table, own.version + redraw


def _set(own: UploadState, field: str, value: Any) -> None:
    if own.table:
        _keep(own, replace(own.table, **{field: value}).read())


def _change(own: UploadState, rows: list[Row], cells: dict[str, Any]) -> None:
    if own.table:
        _read(own, own.table.edited({row.key: cells for row in rows}).read)


def _fill(own: UploadState, column: str, value: Any) -> None:
    if own.table:
        table = replace(own.table, fills=own.table.fills | {column: value})
        # Without a time column, trimming waits for a rate.
        if column in LAYOUT or (column == "sample_rate" and own.table.left_out):
            _read(own, table.read)
        else:
            _keep(own, table)


def _start_over(own: UploadState) -> None:
    if own.used:  # The next recordings must not be scored on the test set of these.
        state.workspace().test, own.used = None, None
    own.discarded = own.table
    _keep(own, None)


def _label_source(own: UploadState, table: UploadTable) -> None:
    titles = table.label_choices()
    with st.container(horizontal=True):
        bound(
            st.text_input, "Pattern of names", key=f"{own.name}-pattern", value=table.pattern,
            on_change=lambda pattern: _set(own, "pattern", pattern.strip()), help=PATTERN_HELP,
            placeholder="{label}_{rpm}.mat", width=280,
        )  # fmt: skip
        bound(
            st.selectbox, "Take the labels from", key=f"{own.name}-labels",
            value=table.label_level, options=list(titles), format_func=titles.get,
            on_change=partial(_set, own, "label_level"),
            help="Any folders above the chosen ones give the condition. Labels that you typed, or "
            "that a manifest or the pattern gives, stay as they are.",
        )  # fmt: skip


def _grid(own: UploadState, table: UploadTable) -> None:
    key = f"{own.name}-table-{own.version}"

    def edit() -> None:
        typed = st.session_state[key]["edited_rows"]
        try:
            changes = {table.rows[int(position)].key: cells for position, cells in typed.items()}
            new = (own.table or table).edited(changes)
        except InputError as error:
            own.refusal, own.version = error, own.version + 1
        else:
            _keep(own, new, redraw=len(new.rows) != len(table.rows))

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
    if own.refusal:
        show_error(own.refusal, then="The cell is as it was.")
        own.refusal = None


def _advice(own: UploadState, table: UploadTable) -> None:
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
    for why in ("the manifest", "the pattern", LATE_COPY):
        rows_out = (row for row in table.rows if row.member.left_out == why and not row.cells[USE])
        if names := [row.member.name for row in rows_out]:
            note(f"Not ticked, because of {why}: {listed(names)}.")
    if table.is_split:
        tested = [row.member.name for row in table.side(test=True)]
        note(f"{listed(tested)} will be the test set, and the other recordings will train.")
    if any(len(row.channels) > 1 and "channel" not in row.cells for row in ticked):
        note("Some files hold several channels. All of them feed the model unless you name one.")
    if table.catalog.notes:
        note(" ".join(table.catalog.notes))
    if overruling := table.overruling:
        names = [row.member.name for row in table.rows if row.key in overruling]
        with st.container(horizontal=True, vertical_alignment="center"):
            note(f"Your edits overrule a manifest for {listed(names)}.")
            st.button("Follow the manifest", on_click=lambda: _keep(own, table.yielding()))


def _actions(own: UploadState, table: UploadTable, as_test: bool) -> None:
    if _is_in_use(own, as_test):
        if st.button("Score it", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("pages/pipeline.py")
    else:
        st.button(
            "Use as the test set" if as_test else "Use these recordings",
            type="primary",
            disabled=jobs.is_running(LOADING) or jobs.is_held_back(),
            on_click=partial(_use, own, as_test),
        )
    download("Manifest", partial(_manifest, own, table, False), "manifest.csv")
    if table.is_split:
        download("Test manifest", partial(_manifest, own, table, True), "test-manifest.csv")


def _manifest(own: UploadState, drawn: UploadTable, test: bool) -> bytes:
    time.sleep(EDIT_SECONDS)
    return (own.table or drawn).manifest_file(test=test)


def _use(own: UploadState, as_test: bool) -> None:
    if (table := own.table) is None:
        return
    kind, is_split = type(own), table.is_split

    def load() -> tuple[Dataset | None, Dataset | None]:
        if as_test:
            return None, table.load(test=is_split)
        return table.load(), table.load(test=True) if is_split else None

    def use(loaded: tuple[Dataset | None, Dataset | None]) -> None:
        data, test = loaded
        if data:
            state.set_own_dataset(data)
        if test:
            state.set_dataset(test, as_test=True)
        if data and test:
            state.workspace().split = data.digest, test.digest
        elif data and state.workspace().split:
            state.workspace().test = state.workspace().split = None
        state.of(kind).used = table, next(one.source for one in loaded if one)

    jobs.start_job(LOADING, load, title="Loading recordings", then=use)


def _is_in_use(own: UploadState, as_test: bool) -> bool:
    """Whether the data are those of the table as it now stands."""
    data = state.test_set() if as_test else state.dataset()
    return bool(own.used and data and own.used[0] is own.table and own.used[1] == data.source)
