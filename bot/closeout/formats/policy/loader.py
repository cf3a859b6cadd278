"""Finds the policy, and follows it to its imports and the files that its items name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from closeout.core.kinds.kind import KeyPath, PinnedFile
from closeout.core.kinds.registry import kind_of
from closeout.core.model import globs
from closeout.core.model.browser_cases import MAX_CASES, BrowserCase
from closeout.core.model.errors import Unreadable
from closeout.core.model.imports import REQUIRED_PREFIX, PinnedImport
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.loaded_policy import LoadedPolicy, Problem
from closeout.core.model.policy import POLICY_PATHS, Import, Policy
from closeout.core.model.values import digest
from closeout.core.model.wording import listing
from closeout.core.required_policy import under
from closeout.formats.policy.digests import item_digests
from closeout.formats.policy.document import (
    MAX_PROBLEMS,
    InvalidPolicyFile,
    PolicyDocument,
    problem,
    read_document,
)
from closeout.formats.policy.shared import (
    NONE_SHARED,
    ListFolder,
    OtherSources,
    PolicySource,
    Read,
    SharedPolicies,
)
from closeout.formats.text import decode

MAX_BYTES = 256 * 1024
MAX_ITEMS = 128
MAX_IMPORTS = 64
MAX_IMPORT_DEPTH = 32

ListFiles = Callable[[Sequence[str]], Iterable[str]]


def load_policy(
    read: Read,
    path: str | None = None,
    list_folder: ListFolder = lambda folder: {},
    list_files: ListFiles = lambda patterns: (),
    shared: SharedPolicies = NONE_SHARED,
    pins: Sequence[PinnedImport] = (),
) -> LoadedPolicy:
    """The policy at `path`, or else at the first of `POLICY_PATHS` that exists.

    `read` gives a repository file, or None if there is none. Bad content, and `Unreadable` from `read`,
    end up in `errors`. `Unavailable` passes through, since the policy may be fine. `list_folder` gives the
    git id of each file under a folder, by its path from there. `list_files` gives at least the files that
    match the patterns. Other repositories are read at `pins`, or else as they are now.
    """
    loader = partial(_Loader, PolicySource(read, list_folder), list_files, OtherSources(shared, pins))
    if path is not None:
        absent = LoadedPolicy(path, errors=(problem(path, 1, "the file does not exist"),))
        return loader().load(path) or absent
    first, second = POLICY_PATHS
    loaded = loader(ignored=second).load(first) or loader().load(second)
    return loaded or loader().load(None) or LoadedPolicy()


@dataclass
class _Loader:
    own: PolicySource
    list_files: ListFiles
    others: OtherSources
    ignored: str | None = None  # The policy file that this one takes the place of, should both exist.
    texts: dict[str, str | None] = field(default_factory=dict)
    damaged: dict[str, str] = field(default_factory=dict)
    imported: dict[str, PolicyDocument] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    items: list[tuple[BaseItem, PolicyDocument, KeyPath]] = field(default_factory=list)
    item_texts: dict[str, str] = field(default_factory=dict)
    item_files: dict[str, str] = field(default_factory=dict)
    item_folders: dict[str, str] = field(default_factory=dict)
    item_cases: dict[str, tuple[BrowserCase, ...]] = field(default_factory=dict)
    absent_files: dict[str, Problem] = field(default_factory=dict)
    item_imports: dict[str, PinnedImport] = field(default_factory=dict)
    imports_followed: int = 0
    policy_bytes: int = 0

    def load(self, path: str | None) -> LoadedPolicy | None:
        """With no `path`, the required policy alone. None if there is no such policy."""
        policy, required = None, self.others.shared.required
        try:
            root = self._document(self.own, path, None) if path else None
            if root is None and (path or required is None):
                return None
            policy = self._merge(root)
        except InvalidPolicyFile as invalid:
            self.errors += invalid.problems
        unread = dict.fromkeys(self.others.unreadable, "unreadable")
        ignored = self._ignored_file(path) if path else None
        loaded = LoadedPolicy(
            path=path or f"{REQUIRED_PREFIX}:{required.path if required else ''}",
            policy=policy,
            errors=tuple(dict.fromkeys(self.errors))[:MAX_PROBLEMS],
            warnings=tuple(dict.fromkeys(self.warnings)),
            digest=digest(
                {p: text for p, text in (self.texts | self.damaged | unread).items() if text is not None}
            ),
            files=tuple(dict.fromkeys(self.protected)),
            item_digests=item_digests(policy, self.item_texts, {}) if policy else {},
            item_files=self.item_files,
            item_cases=self.item_cases,
            imports=self.others.pins_used,
            item_imports=self.item_imports,
            lacks_access=bool(self.others.unreadable),
            absent_files=self.absent_files,
            ignored=ignored,
        )
        if policy is None or not self.item_folders:
            return loaded
        return replace(
            loaded,
            digest=digest([loaded.digest, self.item_folders]),
            item_digests=item_digests(policy, self.item_texts, self.item_folders),
            without_folders=replace(loaded, older_digests=True),
        )

    def _ignored_file(self, path: str) -> str | None:
        """Warns of the second policy file, unless the first imports it."""
        if self.ignored is None or self.ignored in self.texts:
            return None
        with suppress(Unreadable):
            if self.own.read(self.ignored) is None:
                return None
        self.warnings.append(problem(self.ignored, 1, f"this file is ignored, because `{path}` exists"))
        return self.ignored

    def _merge(self, own: PolicyDocument | None) -> Policy | None:
        required = self._add_required(self.others.shared.required) if self.others.shared.required else None
        reviewers = {
            name for item, _, _ in self.items if isinstance(item, ReviewItem) for name in item.providers
        }
        root = own or required
        assert root
        if len(root.policy.setup) > MAX_ITEMS:
            raise InvalidPolicyFile(root.problem(["setup"], f"more steps than the limit of {MAX_ITEMS}"))
        if own:
            self._add(self.own, [own], "")
        settings = under(required.policy, own.policy, reviewers) if required and own else root.policy
        policy = settings.model_copy(update={"items": tuple(item for item, _, _ in self.items)})
        self.errors += islice(self._item_errors(policy), MAX_PROBLEMS)
        if self.errors:
            return None
        if not self.items:
            self.warnings.append(root.problem(["items"], "the policy has no items, so it requires nothing"))
        return policy

    def _add_required(self, required: Import) -> PolicyDocument:
        """Its items come first, so that none of the repository's can take their ids."""
        try:
            source = self.others.source(required, required.path)
        except Unreadable as error:
            raise InvalidPolicyFile(problem("the installation's policy", 1, f"it {error}")) from None
        document = self._document(source, required.path, None)
        if document is None:
            raise InvalidPolicyFile(problem(source.name(required.path), 1, "the file does not exist"))
        if document.policy.setup:
            raise InvalidPolicyFile(document.problem(["setup"], "an installation's policy has no `setup`"))
        self._add(source, [document], f"{required.as_}/")
        return document

    def _add(self, source: PolicySource, chain: list[PolicyDocument], prefix: str) -> None:
        """Adds the last document of a chain of imports: first what it imports, then its own items."""
        document = chain[-1]
        self.warnings += document.warnings
        if source is self.own:
            self.protected += [entry.path for entry in document.policy.imports if not entry.repository]
        for index, entry in enumerate(document.policy.imports):
            try:
                holder = self.others.source(entry) if entry.repository else source
            except Unreadable as error:
                message = f"`{entry.repository}` {error}"
                raise InvalidPolicyFile(document.problem(["imports", index, "repository"], message)) from None
            if child := self._import(holder, chain, entry.path, ["imports", index, "path"]):
                self._add(holder, [*chain, child], f"{prefix}{entry.as_}/")
        for place, declared in zip(document.item_places, document.policy.items, strict=True):
            if len(self.items) == MAX_ITEMS:
                message = f"more items than the limit of {MAX_ITEMS}, imported ones included"
                raise InvalidPolicyFile(document.problem(place, message))
            item = declared.model_copy(update={"id": prefix + declared.id})
            if any(item.id == other.id for other, _, _ in self.items):
                continue  # The installation's policy has it.
            self.items.append((item, document, place))
            self.protected += kind_of(item).protects(item)
            if file := kind_of(item).pinned_file(item):
                if_absent = document.problem([*place, *file.key], file.if_absent)
                self._add_file(source if file.travels else self.own, item.id, file, if_absent)
            if patterns := kind_of(item).case_files(item):
                self._add_cases(item.id, patterns, document, [*place, "cases"])

    def _import(
        self, source: PolicySource, chain: list[PolicyDocument], file: str, where: KeyPath
    ) -> PolicyDocument | None:
        importer, paths, path = chain[-1], [document.path for document in chain], source.name(file)
        self.imports_followed += 1
        if path in paths:
            raise InvalidPolicyFile(importer.problem(where, f"import cycle: {' -> '.join([*paths, path])}"))
        if len(chain) > MAX_IMPORT_DEPTH:
            message = f"imports nest deeper than the limit of {MAX_IMPORT_DEPTH} levels"
            raise InvalidPolicyFile(importer.problem(where, message))
        if self.imports_followed > MAX_IMPORTS:
            message = f"more imports than the limit of {MAX_IMPORTS}, nested ones included"
            raise InvalidPolicyFile(importer.problem(where, message))
        document = self.imported.get(path) or self._document(source, file, importer)
        if document is None:
            message = f"the import `{path}` does not exist; paths start at the repository's root"
            self.errors.append(importer.problem(where, message))
        else:
            self.imported[path] = document
        return document

    def _item_errors(self, policy: Policy) -> Iterator[Problem]:
        for item, document, where in self.items:
            for key, message in () if document.is_open_format else kind_of(item).errors(item, policy):
                yield document.problem([*where, *key], message)

    def _add_file(self, source: PolicySource, item: str, file: PinnedFile, if_absent: Problem) -> None:
        if source.pin:
            self.item_imports[item] = source.pin
        else:
            self.protected += file.protects
        for path in file.candidates:
            if (text := self._text(source, path)) is not None:
                self.item_files[item], self.item_texts[item] = path, text
                if file.with_folder:
                    self._add_folder(source, item, path)
                return
        self.absent_files[item] = if_absent
        self.warnings.append(if_absent)

    def _add_cases(
        self, item: str, patterns: Sequence[str], document: PolicyDocument, where: KeyPath
    ) -> None:
        from closeout.formats.issue.browser_cases import in_file
        from closeout.formats.issue.gherkin import BadGherkin

        self.protected += patterns
        matched, cases = globs.matching(self.list_files(patterns), patterns), list[BrowserCase]()
        for path in sorted({path for path in matched if path.lower().endswith(".feature")}):
            try:
                cases += in_file(path, self._text(self.own, path) or "")
            except BadGherkin as error:
                self.errors.append(problem(path, error.line, str(error)))
            if len(cases) > MAX_CASES:
                raise InvalidPolicyFile(document.problem(where, f"more cases than the limit of {MAX_CASES}"))
        if not cases:
            self.warnings.append(
                document.problem(where, f"no `.feature` file in {listing(patterns)} has a case")
            )
        self.item_cases[item] = tuple(cases)
        self.item_texts[item] = digest([self.item_texts.get(item), sorted(case.key for case in cases)])

    def _add_folder(self, source: PolicySource, item: str, path: str) -> None:
        folder, _, name = path.rpartition("/")
        if others := {other: id for other, id in source.list_folder(folder).items() if other != name}:
            self.item_folders[item] = digest(others)

    def _document(
        self, source: PolicySource, file: str, importer: PolicyDocument | None
    ) -> PolicyDocument | None:
        path, text = source.name(file), self._text(source, file)
        if text is None:
            return None
        self.policy_bytes += len(text.encode())
        if self.policy_bytes > MAX_BYTES:
            raise InvalidPolicyFile(
                problem(path, 1, "the policy and its imports are past the limit of 256 KiB")
            )
        return read_document(path, text, importer)

    def _text(self, source: PolicySource, file: str) -> str | None:
        path = source.name(file)
        if path not in self.texts:
            data = None
            try:
                data = source.read(file)
                self.texts[path] = None if data is None else _decode(data, path)
            except Unreadable as error:
                self.damaged[path] = digest(data)
                raise InvalidPolicyFile(problem(path, 1, str(error))) from None
        return self.texts[path]


def _decode(data: bytes, path: str) -> str:
    # The limit is on the text, so that it does not depend on the encoding, which at most quadruples it.
    if len(data) > 4 * MAX_BYTES or len((text := decode(data, path)).encode()) > MAX_BYTES:
        raise Unreadable("the file is larger than the limit of 256 KiB")
    return text
