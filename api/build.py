"""`build`: checking a factory, generating its targets and writing them to the output folder."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path

from ..generators.targets import Provider, TargetOptions
from ..model.diagnostics import Diagnostic, require_choice, stop_on_errors
from ..model.secrets import hiding_secrets
from ..readers.sources import find_project
from ..release.build_notes import notes_for
from .check import configure, diagnose, masked, sift
from .collector import collector_paused
from .existing_release import parameter_differences
from .generating import choose_targets, generate_files
from .load import Source, load_for_output
from .writing import Changes, Coverage, environments_in, write_output
from .writing.factory_identity import FactoryIdentity
from .writing.manifest import SIDE_FILES


@dataclass(frozen=True)
class BuildResult:
    out: Path
    files: dict[str, bytes]
    """Everything that this build generated, by its path within `out`."""
    changes: Changes
    warnings: list[Diagnostic]


@collector_paused()
@hiding_secrets()
def build(
    source: Source = ".",
    *,
    out: str | os.PathLike[str] | None = None,
    targets: Iterable[str] | None = None,
    env: str | None = None,
    check: bool = True,
    strict: bool = False,
    ignore: Collection[str] = (),
    unused: bool = False,
    factory: str | None = None,
    with_factory: bool = False,
    replace: bool = False,
    provider: str = "azapi",
    adopt: bool = False,
    linked: bool = False,
    existing: Iterable[str | os.PathLike[str]] = (),
) -> BuildResult:
    """Write a factory's targets under `out`: by default arm, terraform and json, under "build".

    On an error, or under `strict` on a warning, it raises `AdfgenError` and writes nothing.
    With `replace`, the folder may hold the output of another factory, which is removed.
    `existing` are the values files of today's release, to compare the template's parameters with.
    """
    provider = Provider(require_choice("provider", provider, list(Provider)))
    chosen = choose_targets(targets)
    options = TargetOptions(linked=linked, provider=provider, adopt=adopt)
    blueprint = load_for_output(source, factory)
    if with_factory:
        blueprint = changed(blueprint, owns_factory=True)
    environments = blueprint.select(env)
    configuration = configure(blueprint, ignore)
    diagnostics = diagnose(blueprint, configuration, unused) if check else [*blueprint.duplicates()]
    stop_on_errors(diagnostics)
    if notes := notes_for(blueprint, configuration.release):
        blueprint = changed(blueprint, release_notes=notes)
    folder = _default_out(source) if out is None else Path(out)
    files, noticed = generate_files(blueprint, chosen, environments, options)
    for target in chosen if env else ():
        # A new template beside another environment's old values would be released as one build.
        present = environments_in(folder, target)
        if others := tuple(name for name in blueprint.environments if name in present - {env}):
            files |= generate_files(blueprint, [target], others, options)[0]
    differences = list(parameter_differences(blueprint, files, existing))
    # A generator's error means wrong output, so only its warnings can be silenced.
    diagnostics += [d for d in noticed if d.is_error]
    # The baseline covers only the source's values files. One in `existing` may share their name.
    for_values = configure(blueprint, ignore, baseline=False) if existing else configuration
    for warnings, rules in ((noticed, configuration), (differences, for_values)):
        kept = [d for d in warnings if not d.is_error and not rules.silences(d, blueprint)]
        diagnostics += sift(masked(kept), rules)
    stop_on_errors(diagnostics, strict)
    identity = FactoryIdentity.from_blueprint(blueprint)
    changes = write_output(folder, files, Coverage({*chosen, SIDE_FILES}, env), identity, replace)
    contents = {path: content for path, (_, content) in files.items()}
    return BuildResult(folder, contents, changes, diagnostics)


def _default_out(source: Source) -> Path:
    """The project's "build" folder, also when the command runs in one of its subfolders."""
    is_here = isinstance(source, str | os.PathLike) and Path(source) == Path()
    return (find_project(Path()) if is_here else Path()) / "build"
