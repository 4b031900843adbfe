import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grx import files
from grx.errors import GrxError, GrxWarning, located
from grx.matching import default_matcher
from grx.options import Options, option
from grx.pool import Pool
from grx_cli import output
from grx_cli.command import DONE, Call, Command, shipped
from grx_cli.experiments import pair_files, summaries, sweeps, workloads
from grx_cli.experiments.report import PICTURED, Report
from grx_cli.experiments.trials import Experiment, Trial

# A typed option also overrides those of a YAML file that it cannot be used with.
_RIVALS = {"pairs": ("data", "model"), "data": ("pairs",), "init": ("corruption",), "corruption": ("init",)}


class Run(Command):
    """Match graphs, and score the matches where the truth is known.

    With data= and model=, each data graph is matched with each model; with pairs=, the pairs of a file; with
    neither, distorted copies of the shipped letters with their prototypes. YAML is a file of options, which
    typed ones override, or the name of a shipped experiment: corruption or noise.
    """

    usage = "[YAML]"

    data: Path | None = option(None, "The graphs to match: a file, a folder or a list.")
    model: Path | None = option(None, "The graphs to match them with.")
    pairs: Path | None = option(None, "A JSON Lines file of pairs and their true matches.")
    init: Path | None = option(None, "A JSON file with a mapping to start from.")
    repeats: int = option(1, "Trials of each pair, with new noise and corruption.", least=1, most=10_000)
    picture: Path | None = option(None, f"An SVG or PNG file that shows the first {PICTURED} matches.")
    plot: Path | None = option(None, "An SVG or PNG file that charts the sweep.")
    out: Path | None = option(None, "A CSV or JSON file for the results and their settings.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        return [sweeps.Conditions, Pool, *sweeps.matcher_classes(options)]

    @classmethod
    def gather(cls, paths: list[Path], options: dict[str, Any]) -> dict[str, Any]:
        if not paths:
            return options
        if paths[0].suffix.lower() not in ("", ".yaml", ".yml"):
            raise GrxError(f"{paths[0]}: expected a .yaml file; give graphs as data=FILE model=FILE")
        path = shipped("experiments", paths[0], ".yaml")
        saved = sweeps.read_yaml(path)
        with located(path):
            for name, spec in cls.declared().items():
                if spec.type is Path and name in saved:  # relative to the file
                    saved[name] = str(path.parent / spec.convert(name, saved[name]))
        rivals = {rival for name in options for rival in _RIVALS.get(name, ())}
        merged = {name: value for name, value in saved.items() if name not in rivals} | options
        chosen: dict[str, Any] = {name: options[name] for name in ("matcher", "extractor") if name in options}
        cls._check_options(chosen)  # so that the file is blamed only for its own faults
        with located(path):
            cls._check_options({name: merged[name] for name in merged if name not in options} | chosen)
        return merged

    @classmethod
    def _check_options(cls, options: dict[str, Any]) -> None:
        for check in cls.reader, cls.pick, Pool.pick, sweeps.sweep:
            check(options)

    def run(self, call: Call) -> int:
        settings, pool = sweeps.sweep(call.options), Pool.pick(call.options)
        self._check()
        workload, source = self._workload(call, settings[0].conditions.seed)
        if "matcher" not in call.options:
            workload, graphs = workload.peeked()
            self._check_options(chosen := call.options | {"matcher": default_matcher(graphs)})
            settings = sweeps.sweep(chosen)
        self._check_start(settings)
        start = pair_files.read_start(self.init) if self.init else None
        experiment = Experiment(settings, workload, self.repeats, start)
        own = {name: getattr(self, name) for name in ("data", "model", "pairs", "init", "repeats")}
        keep = self.json or (self.out is not None and self.out.suffix.lower() == ".json")
        with Report(experiment, source, own | call.reader.options, self.json, keep) as report:
            for trial in _trials(experiment, pool, call):
                report.add(trial)
            try:
                if rows := report.rows():
                    self._save(report, rows, call)
            except GrxError as error:  # the results are still shown
                call.report(error)
            report.finish(call.errors)
        return DONE

    def _check(self) -> None:
        if (self.data is None) != (self.model is None):
            raise GrxError("data= and model= go together: give both")
        if self.pairs and self.data:
            raise GrxError("give either pairs=, or data= and model=")
        if self.out and self.out.suffix.lower() not in (".csv", ".json"):
            raise GrxError(f"{self.out}: out= takes a .csv or a .json file")

    def _check_start(self, settings: list[sweeps.Setting]) -> None:
        corrupting = any(setting.conditions.corruption is not None for setting in settings)
        if corrupting and self.init:
            raise GrxError("give either init= or corruption=: each sets the start")
        if (corrupting or self.init) and not any(
            setting.matcher.plugin.takes_start() for setting in settings
        ):
            message = f"{settings[0].conditions.matcher} takes no start, so init= and corruption= do nothing"
            warnings.warn(message, GrxWarning, stacklevel=1)

    def _workload(self, call: Call, seed: int) -> tuple[workloads.Workload, str]:
        if self.pairs:
            return pair_files.read_pairs(self.pairs, call.report), "pairs"
        if self.data and self.model:
            models = list(call.samples([self.model]))
            return workloads.each_with_each(call.samples([self.data]), models), "files"
        return workloads.synthetic_letters(seed), "letters"

    def _save(self, report: Report, rows: list[dict[str, Any]], call: Call) -> None:
        if self.picture:
            files.write(report.picture(), self.picture)
        if self.plot:
            files.write(summaries.chart(rows, report.swept, report.title), self.plot)
        call.protect(self.out)
        if self.out:
            with located(self.out), files.replacing(self.out) as file:
                if self.out.suffix.lower() == ".csv":
                    file.write(summaries.as_csv(rows).encode(errors="backslashreplace"))
                else:
                    file.writelines(map(str.encode, report.document(call.errors)))


def _trials(experiment: Experiment, pool: Pool, call: Call) -> Iterator[Trial]:
    """The trials that succeed. A fault is reported once, however many trials it spoils."""
    cases, seen = experiment.workload.cases, set()
    if isinstance(cases, list):
        cases = output.progress(cases, "Matching")
    for result in experiment.run(cases, pool):
        if isinstance(result, Trial):
            yield result
        elif str(result) not in seen:
            seen.add(str(result))
            call.report(result)
