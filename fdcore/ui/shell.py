"""What surrounds every page: the menu, the title, and the choice of data and recipe."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from fdcore.ui.lessons.course import load_lesson
from fdcore.ui.messages import showing_errors
from fdcore.ui.runtime import classroom, jobs, state
from fdcore.ui.runtime.server import libraries

SIDEBAR_WIDTH = 200


@dataclass(frozen=True)
class PageInfo:
    """A page, whose file and address are its title in lower case."""

    title: str
    group: str
    icon: str
    lessons: tuple[str, ...]
    pickers: tuple[str, ...] = ("data", "recipe")

    @property
    def file(self) -> str:
        return f"pages/{self.title.lower()}.py"


PAGES = (
    PageInfo("Pipeline", "Work", "account_tree", ("first-diagnosis",)),
    PageInfo("Data", "Work", "folder_open", ("sampling-and-spectra", "your-own-data")),
    PageInfo("Decompose", "Work", "airwave", ("vmd",)),
    PageInfo("Tune", "Work", "tune", ("optimizers",)),
    PageInfo("Features", "Work", "scatter_plot", ("first-diagnosis",)),
    PageInfo("Compare", "Work", "leaderboard", ("leaks", "comparing-methods", "your-own-network")),
    PageInfo("Diagnose", "Work", "stethoscope", ("bearing-faults", "rotor-faults")),
    PageInfo("Trend", "Work", "monitoring", ("watching-a-machine",), pickers=()),
    PageInfo("Machine", "Learn", "settings", ("bearing-faults", "rotor-faults"), ("recipe",)),
    PageInfo("Lessons", "Learn", "school", (), pickers=()),
    PageInfo("Optimizers", "Learn", "flag", ("optimizers",), pickers=()),
    PageInfo("Papers", "Learn", "menu_book", ("olgto-paper", "idbo-paper", "leaks")),
)


def show_app(folder: Path) -> None:
    st.set_page_config(layout="wide", initial_sidebar_state=SIDEBAR_WIDTH, page_icon=_ICON)
    menu: dict[str, list[st.Page]] = {}
    for info in PAGES:
        page = st.Page(
            folder.parent / info.file,
            title=info.title,
            icon=f":material/{info.icon}:",
            default=info is PAGES[0],
            url_path="home" if info is PAGES[0] else None,
        )
        menu.setdefault(info.group, []).append(page)
    # The first page answers at "/" alone, so its name gets a page of its own.
    first = menu[PAGES[0].group][0]
    named = st.Page(
        lambda: st.switch_page(first, query_params=st.query_params.to_dict()),
        title=first.title,
        url_path=first.title.lower(),
        visibility="hidden",
    )
    menu[PAGES[0].group].append(named)
    # Set after the page is chosen, the token would add a step to the browser's history.
    kept = state.workspace()
    if st.query_params.get(state.TOKEN_PARAMETER) != kept.token:
        st.query_params[state.TOKEN_PARAMETER] = kept.token
    page = st.navigation(menu, expanded=True)
    info = next(info for info in PAGES if info.title == page.title)
    st.set_page_config(page_title=f"{info.title} · fdcore")
    st.logo(_LOGO, size="large")
    st.html(Path(__file__).with_name("style.css"))
    if kept.page != info.title:
        fields = kept.screen.fields.items()
        kept.screen.fields = {key: field for key, field in fields if not field.error}
    kept.page = info.title
    kept.screen.drawn.clear()
    kept.app_url = (st.context.url or "").removesuffix(f"/{page.url_path}")
    _show_frame(info)
    with showing_errors():
        page.run()
    with st.sidebar:
        jobs.show_other_pages_jobs()


def lesson_link(name: str, prefix: str) -> None:
    label = prefix + load_lesson(name).title
    query = {"lesson": name, state.TOKEN_PARAMETER: state.workspace().token}
    st.page_link("pages/lessons.py", label=label, query_params=query)


def _show_frame(info: PageInfo) -> None:
    title, choices = st.columns([26, 74], gap="medium", vertical_alignment="bottom")
    title.title(info.title, anchor=False)
    with st.container():
        if not libraries().done():
            with st.spinner("Starting the workbench"):
                libraries().result()
        from fdcore.ui.views import runs
        from fdcore.ui.widgets import pickers

        jobs.collect_finished()
        runs.open_linked_run()
        if state.workspace().lost:
            _show_loss()
        if info.title != "Data":  # That page shows it beside its buttons.
            pickers.show_loading()
    if info.pickers:
        data, recipe = choices.columns([3, 2])
        if "data" in info.pickers:
            with data:
                pickers.data_picker()
        with recipe:
            pickers.recipe_picker()
    with st.sidebar:
        with st.container(gap=None, key="page-lessons"):
            for name in info.lessons:
                lesson_link(name, "Lesson ")
        if classroom.in_classroom():
            st.badge("Classroom", icon=":material/school:", help=_CLASSROOM_LIMITS)


def _show_loss() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            "**This tab's data and recipe are gone.** The app was restarted, or the address comes "
            "from another browser. Load your data again; saved runs are on the Compare page.",
            icon=":material/restart_alt:",
        )
        st.button("Dismiss", key="lost", on_click=setattr, args=(state.workspace(), "lost", False))


_CLASSROOM_LIMITS = (
    f"Your work belongs to this browser. You can upload {classroom.MAX_UPLOAD_MB} MB "
    f"a data set, and have {classroom.MAX_JOBS_PER_VISITOR} jobs of up to "
    f"{classroom.MAX_JOB_MINUTES} minutes. The queue holds {classroom.MAX_JOBS} jobs."
)
_WAVE = (
    '<path d="M2 17h4l3-13 4 24 4-19 3 12 3-6 2 2h3" fill="none" stroke="#2B8FCB" '
    'stroke-width="2.6" stroke-linejoin="round" stroke-linecap="round"/>'
)
_ICON = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">{_WAVE}</svg>'
_LOGO = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 116 32" width="116" height="32">{_WAVE}'
    '<text x="36" y="24" font-family="sans-serif" font-size="21" font-weight="700" '
    'fill="#2B8FCB">fdcore</text></svg>'
)
