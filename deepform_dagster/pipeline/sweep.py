"""Searches over models and settings with Optuna. Each trial is an MLflow run under the sweep's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import optuna
from optuna.distributions import CategoricalDistribution

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import shipped_model
from deepform_dagster.pipeline.registry import Registry
from deepform_dagster.workshop.evaluation import evaluate
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.previews import drawn_pages
from deepform_dagster.workshop.recipe import fit, fold_of, split_off
from deepform_dagster.workshop.search_space import SearchSpace


class Trial(NamedTuple):
    model: str
    settings: dict[str, Any]
    score: float | None = None
    failure: str | None = None


def tuning_split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Splits off the second fold to score trials, and drops the first, on which models report."""
    folds = sorted({fold_of(example.label) for example in examples})
    if len(folds) < 3:
        raise DeepformError(
            f"a sweep needs labeled files in 3 folds or more, and the lake has {len(folds)}: "
            "add labels with `deepform train MANIFEST`"
        )
    return split_off(split_off(examples, folds[0])[0], folds[1])


def run_sweep(
    space: SearchSpace, examples: list[Example], registry: Registry, name: str
) -> Iterator[Trial]:
    """Yields each trial as it ends. None is registered: it has seen only part of the labels."""
    training, validation = tuning_split(examples)
    # Which scores there are depends on the labels, and a trial can take long to tell.
    if space.metric not in (known := evaluate(shipped_model(), validation).scores):
        raise DeepformError(f"there is no metric {space.metric!r}; choose from {', '.join(known)}")
    about = {"trials": space.trials, "seed": space.seed, "metric": space.metric, **space.models}
    sweep_run = registry.log(f"sweep {name}", about, {}, {})
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=space.seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for model in space.models:
        study.enqueue_trial({"model": model})  # so that each gets a turn
    for number in range(1, space.trials + 1):
        asked, trial = _ask(study, space)
        params = {"model": trial.model, **trial.settings}
        try:
            trained = fit(training, trial.model, trial.settings, validation)
        except DeepformError as error:
            study.tell(asked, state=optuna.trial.TrialState.FAIL)
            run = registry.log(f"trial {number}", params | {"failure": error}, {}, {}, sweep_run)
            registry.client.set_terminated(run, "FAILED")
            yield trial._replace(failure=str(error))
            continue
        report = evaluate(trained.model, validation)
        score = report.scores.get(space.metric, 0.0)  # of accepted files, when it accepts none
        artifacts = trained.artifacts | drawn_pages(validation, report)
        trained = replace(trained, report=report, artifacts=artifacts)
        registry.log_trained(f"trial {number}", trained, sweep_run)
        study.tell(asked, score)
        registry.client.log_metric(sweep_run, "best_score", study.best_value, step=number)
        yield trial._replace(score=score)


def _ask(study: optuna.Study, space: SearchSpace) -> tuple[optuna.Trial, Trial]:
    asked = study.ask()
    model = asked.suggest_categorical("model", list(space.models))
    settings: dict[str, Any] = {}
    for name, values in space.models[model].items():
        key = f"{model}.{name}"  # two models' settings of one name are not the same thing
        if isinstance(values, CategoricalDistribution):
            settings[name] = asked.suggest_categorical(key, values.choices)
        elif isinstance(values, optuna.distributions.IntDistribution):
            settings[name] = asked.suggest_int(key, values.low, values.high, log=values.log)
        elif isinstance(values, optuna.distributions.FloatDistribution):
            settings[name] = asked.suggest_float(key, values.low, values.high, log=values.log)
    return asked, Trial(model, settings)
