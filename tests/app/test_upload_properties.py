"""Whatever is dropped, typed and saved, in whatever order, an upload loses nothing."""

from contextlib import suppress
from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from fdcore import InputError
from fdcore.ui.storage.upload_table import UploadTable
from tests.app.samples import zipped

FOLDERS = ["", "good/", "worn/", "meta/", "train/good/", "train/worn/", "test/good/", "test/worn/"]
PATHS = st.builds(str.__add__, st.sampled_from(FOLDERS), st.sampled_from(["a_1.csv", "b_2.csv"]))
PATTERNS = ["", "{label}_{rpm}.csv", "{label}/*", "{specimen}_1.csv"]
EDITS = [{"label": "x"}, {"label": "y"}, {"use": False}, {"use": True}, {"side": "test"}]


class Uploading(RuleBasedStateMachine):
    """Every dropped file has a content of its own, by which it is followed."""

    def __init__(self):
        super().__init__()
        self.table = UploadTable(fills={"sample_rate": 1000})
        self.drops, self.paths, self.typed, self.chosen = [], {}, {}, set()

    def content(self, path, *, is_broken):
        content = f"acc\n1\n{len(self.paths)}.5\n{'oops' if is_broken else -3}\n0.2\n".encode()
        self.paths[content] = path
        return content

    def drop(self, files):
        self.drops.append(files)
        self.table = self.table.with_files(files)

    @rule(files=st.dictionaries(PATHS, st.booleans(), min_size=2, max_size=4), packed=st.booleans())
    def drop_new_files(self, files, packed):
        files = {path: self.content(path, is_broken=broken) for path, broken in files.items()}
        self.drop([("rig.zip", zipped(files))] if packed else list(files.items()))

    @precondition(lambda self: any(b"oops" in content for content in self.paths))
    @rule(data=st.data(), is_loose=st.booleans())
    def drop_a_repair(self, data, is_loose):
        path = data.draw(st.sampled_from([p for c, p in self.paths.items() if b"oops" in c]))
        path = path.rpartition("/")[2] if is_loose else path
        self.drop([(path, self.content(path, is_broken=False))])

    @precondition(lambda self: self.drops)
    @rule(data=st.data())
    def drop_the_same_again(self, data):
        before = len(self.table.upload.files)
        self.table = self.table.with_files(data.draw(st.sampled_from(self.drops)))
        assert len(self.table.upload.files) == before

    @precondition(lambda self: list(self.table.upload.repairs(self.table.options)))
    @rule(data=st.data())
    def answer_which_file_is_replaced(self, data):
        upload = self.table.upload
        new, olds, _ = data.draw(st.sampled_from(list(upload.repairs(self.table.options))))
        old = data.draw(st.sampled_from([None, *olds]))
        self.table = replace(self.table, upload=upload.choosing(new, old))
        self.chosen |= set() if old is None else {upload.files[old].read()}

    @precondition(lambda self: self.table.rows)
    @rule(data=st.data(), cells=st.sampled_from(EDITS))
    def edit(self, data, cells):
        row = self.table.rows[data.draw(st.integers(0, len(self.table.rows) - 1))]
        self.table = self.table.edited({row.key: cells})
        self.typed[row.file.read()] = self.typed.get(row.file.read(), {}) | cells

    @precondition(lambda self: self.table.rows)
    @rule(pattern=st.sampled_from(PATTERNS))
    def try_a_pattern_and_take_it_back(self, pattern):
        with suppress(InputError):
            tried = replace(self.table, pattern=pattern).read()
            self.check_edits(tried)
            assert replace(tried, pattern="").frame().equals(self.table.frame())

    @precondition(lambda self: self.table.side(test=False))
    @rule(afresh=st.booleans())
    def save_and_reload(self, afresh):
        """What is loaded is what was shown, and the saved manifests bring it back."""
        unlabelled = [row for row in self.table.rows if "label" not in row.cells]
        for row in unlabelled:
            self.table = self.table.edited({row.key: {"label": "z"}})
            self.typed[row.file.read()] = self.typed.get(row.file.read(), {}) | {"label": "z"}
        sides = {"manifest.csv": False}
        sides |= {"test-manifest.csv": True} if self.table.is_split else {}
        saved = [(name, self.table.manifest_file(test=test)) for name, test in sides.items()]
        for member in self.table.left_out:
            assert all(f"# Left out: {member.name}: ".encode() in text for _, text in saved)
        again = self.table
        if afresh:
            again = UploadTable()
            for files in self.drops:
                again = again.with_files(files)
        again = again.with_files(saved)
        for test in sides.values():
            shown = [(row.cells["label"], row.file.read()) for row in self.table.side(test=test)]
            loaded = self.table.load(test=test)
            assert [(e.label, e.load().signals[0, 1]) for e in loaded] == [
                (label, float(content.split()[2])) for label, content in shown
            ]
            back = [(row.cells["label"], row.file.read()) for row in again.side(test=test)]
            assert sorted(back) == sorted(shown)
        if not afresh:
            self.table = again

    @invariant()
    def every_file_is_a_row_or_is_listed_with_a_reason(self):
        rows = [row.file.read() for row in self.table.rows]
        listed = [
            member
            for member in self.table.left_out
            if "manifest" not in member.name and (member.file or not member.listed_in)
        ]
        assert all(str(member.problem) for member in listed)
        assert len(set(rows)) == len(rows) == len(self.paths) - len(listed)
        assert {content for content in self.paths if b"oops" not in content} - self.chosen <= set(
            rows
        )

    @invariant()
    def what_was_typed_stays(self):
        self.check_edits(self.table)

    def check_edits(self, table):
        for row in table.rows:
            assert self.typed.get(row.file.read(), {}).items() <= row.cells.items()

    @invariant()
    def no_file_gets_the_label_of_another_folder_unasked(self):
        for row in self.table.rows:
            is_guess = row.member.given.origins.get("label") == "name"
            if is_guess and row.key[0] not in self.table.upload.choices:
                assert row.member.given.label in f"rig/{self.paths[row.file.read()]}"


TestUploading = Uploading.TestCase
TestUploading.settings = settings(max_examples=20, stateful_step_count=10)
