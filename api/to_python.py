"""`adfgen import`: converting an existing factory to a Python project, and reporting on that."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ..checks import Configuration, run_checks
from ..checks.environments import findings, resolved_factories
from ..generators.python.project.preparation import PreparedFactory
from ..generators.python.project.writer import TOLERATED
from ..generators.python.resources.raw_properties import RawProperty
from ..generators.studio_parameters import parameterized
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, Severity, fault, stop_on_errors
from ..model.kinds import Key, Kind, key_of
from ..model.secrets import Mask, hiding_secrets
from ..model.secrets.suspicion import looks_random
from ..model.settings import Setting, environment_setting, settings_in
from ..readers.configuration import find_configuration
from ..readers.folders import BASELINE_FILE, ENTRY_FILE
from .collector import collector_paused
from .formatting import formatted
from .import_proof import proven
from .load import Source, load
from .writing.new_files import refuse_existing, write_new_files

# Not reported as left out: the project holds the first of these, and Azure sets the others.
_NOT_MISSED = "globalParameters type id eTag provisioningState createTime version".split()


@dataclass(frozen=True)
class ImportResult:
    files: dict[str, bytes]
    resources: int
    secrets: list[str]
    """The secrets that each release must now supply."""
    dropped_parameters: list[str]
    """Studio's ARM parameters that only held an expression, which now stands in the code."""
    changed_parameters: list[str]
    """The other parameters of the source's release that the project's does not take."""
    raw: list[RawProperty]
    """The properties that stay JSON, since the DSL has no keyword for them."""
    folded: dict[str, int]
    """The functions that make several resources, and how many."""
    new_global_parameters: list[str]
    """The global parameters that Studio's release left alone, and that the project's will set."""
    left_out: list[str]
    """What the source holds and the project does not, with what to do about each."""
    diagnostics: list[Diagnostic]
    """What the reader noticed, such as files that it left out."""


@collector_paused()
@hiding_secrets()
def to_python(
    source: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    factory: str | None = None,
    on_progress: Callable[[str], None] = lambda _: None,
) -> ImportResult:
    """A project that builds to the same factory, written to `out` if that is given.

    The project is rebuilt and compared first. On any difference, this raises and writes nothing.
    """
    if out is not None:
        refuse_existing(Path(out), [ENTRY_FILE])
    original = load(source, factory=factory)
    stop_on_errors(original.duplicates())
    for warning in original.diagnostics:
        if warning.code == "ambiguous-factory":
            raise AdfgenError(replace(warning, severity=Severity.ERROR, notes=warning.notes[:1]))
    prepared = PreparedFactory(original)
    project, files, rebuilt = proven(prepared, on_progress)
    _refuse_secrets(files, prepared.secrets.texts)
    if tolerated := _newly_strict(original, rebuilt):
        project.ignore(tolerated)
        files = formatted(project.files())
    if codes := tolerated.get(key_of(Kind.FACTORY, "")):
        # Only the configuration can silence a fault of the factory's own.
        listed = ", ".join(f'"{code}"' for code in codes)
        files["adfgen.toml"] = f'[ignore-in]\n{TOLERATED}\n"factory/*" = [{listed}]\n'.encode()
    after = _release_parameters(parameterized(rebuilt))
    kept = {setting.name for setting in after}
    if any(resource.environments is not None for resource in rebuilt.resources):
        kept.add(environment_setting(rebuilt.environments).name)
    unforwarded = {setting.name for setting in _release_parameters(prepared.blueprint)}
    dropped = [s.name for s in _release_parameters(parameterized(original)) if s.name not in kept]
    result = ImportResult(
        files,
        len(original.resources),
        secrets=[setting.name for setting in after if setting.secret],
        dropped_parameters=[name for name in dropped if name not in unforwarded],
        changed_parameters=[name for name in dropped if name in unforwarded],
        raw=project.raw,
        folded=project.folded,
        new_global_parameters=[] if original.deploys_globals else [*original.global_parameters],
        left_out=list(_left_out(original)),
        diagnostics=original.diagnostics,
    )
    # Writing comes last, so that no failure leaves a project behind.
    if out is not None:
        refuse_existing(Path(out), _clashing_paths(files))
        write_new_files(Path(out), files)
    return result


def _release_parameters(released: Blueprint) -> list[Setting]:
    factory = released.factory
    own = [factory.envelope, factory.properties] if released.owns_factory else []
    deferred = [place.value for r in released.resources for place in r.view.deferred]
    used = [own or released.global_parameters, deferred]
    return sorted({s.name: s for s in settings_in(used)}.values(), key=lambda s: s.name.lower())


def _left_out(source: Blueprint) -> Iterator[str]:
    """A line for each thing of the source that the new project lacks, with what to do about it."""
    own = source.factory.envelope | source.factory.properties
    keys = [key for key, value in own.items() if value and key not in _NOT_MISSED]
    if keys and not source.owns_factory:
        yield f"the factory's own {', '.join(keys)}: adf.FactoryResource can release them"
    if found := find_configuration(source.folder):
        yield f"the configuration in {found[1].name}: copy what you still need"
    for file in source.folder.glob(f"*{BASELINE_FILE}") if source.folder else ():
        yield f"{file.name}: make a new one with adfgen baseline"


def _clashing_paths(paths: Iterable[str]) -> Iterator[str]:
    """For each module, the package of its name, and the reverse. Python would import only one."""
    for path in paths:
        if path.endswith("/__init__.py"):
            yield f"{path.removesuffix('/__init__.py')}.py"
        elif path.endswith(".py"):
            yield f"{path.removesuffix('.py')}/__init__.py"


def _newly_strict(source: Blueprint, rebuilt: Blueprint) -> dict[Key, list[str]]:
    """By resource, the codes that become errors only in Python, for the new project to ignore."""
    strict = {_identity(d) for d in run_checks(rebuilt, Configuration()) if d.is_error and d.kind}
    suspects = {key for key, _ in strict}
    resources = [source.factory, *(r for r in source.resources if r.key in suspects)]
    each = resolved_factories(source, Configuration())
    before = [found for resource in resources for found in findings(resource, each) if found.kind]
    # JSON may leave out an argument that its pipeline never reads, without even a warning.
    known = {*map(_identity, before), *((key, "missing-argument") for key in suspects)}
    codes: dict[Key, list[str]] = {}
    for key, code in sorted((strict & known) - {_identity(d) for d in before if d.is_error}):
        codes.setdefault(key, []).append(code)
    return codes


def _identity(found: Diagnostic) -> tuple[Key, str]:
    """A diagnostic's resource and code. The factory's name may differ between the two sides."""
    kind = Kind(str(found.kind))
    return key_of(kind, "" if kind is Kind.FACTORY else found.name or ""), found.code


def _refuse_secrets(files: Mapping[str, bytes], secrets: Collection[str]) -> None:
    """Raise if a file still holds a secret, as where no setting can replace it in a notebook."""
    mask = Mask(filter(looks_random, secrets))
    for path, content in files.items():
        if mask.text(text := content.decode()) != text:
            notes = "remove it from the source, and import again", "nothing was written"
            raise fault("plaintext-secret", f"{path} would hold a copy of a secret", None, *notes)
