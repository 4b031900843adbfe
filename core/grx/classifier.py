"""`grx.learn` in the dress of a scikit-learn estimator, without depending on scikit-learn."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grx.errors import GrxError
from grx.modes import DEFAULT_MODE, each_input
from grx.pool import Pool
from grx.recognition import Model, learn
from grx.values.arrays import Floats


class NotFittedError(GrxError, ValueError, AttributeError):
    """The classifier was used before `fit`."""


class Classifier:
    """`learn` as a scikit-learn estimator. `mode`, `workers`, `scheduler` and `options` are as there.

    After `fit`, `classes_` holds the sorted labels, and `model_` explains verdicts and can be saved.

    >>> dash, bar = grx.Graph([(0, 0), (4, 0)]), grx.Graph([(0, 0), (0, 4)])
    >>> grx.Classifier().fit([dash, bar], [0, 1]).predict([bar])
    array([1])
    """

    _estimator_type = "classifier"  # what scikit-learn reads before 1.6

    classes_: NDArray[Any]
    model_: Model

    def __init__(
        self,
        *,
        mode: str = DEFAULT_MODE,
        workers: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        self.mode, self.workers, self.scheduler = mode, workers, scheduler
        self.set_params(**options)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. `deep` makes no difference."""
        return {name: value for name, value in vars(self).items() if "_" not in (name[0], name[-1])}

    def set_params(self, **params: Any) -> Self:
        """Change `params`, which `fit` will check, and return the classifier."""
        vars(self).update(params)
        return self

    def fit(self, X: Iterable[Any], y: ArrayLike) -> Self:
        """Learn the labels `y` from `X`, a list of graphs, paths, images or strokes. Returns itself."""
        classes = np.unique(labels := _column(y))
        whole = classes.dtype.kind in "iu"
        self.model_ = learn(X, labels.tolist() if whole else list(map(str, labels)), **self.get_params())
        self.classes_, self._columns = classes, {str(label): k for k, label in enumerate(classes)}
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[Any]:
        """The best label for each input of `X`."""
        labels = self._fitted().predict(X, workers=self.workers, scheduler=self.scheduler)
        return self.classes_[[self._columns[str(label)] for label in labels]]

    def predict_proba(self, X: Iterable[Any]) -> Floats:
        """A row for each of `X` and a column a class. If all exact grammars reject, chances are equal."""
        model, pool = self._fitted(), Pool(workers=self.workers, scheduler=self.scheduler)
        rows = list(each_input(model.scores, X, model.reader, pool))
        table = np.zeros((len(rows), len(self.classes_)))
        for row, scores in zip(table, rows, strict=True):
            row[[self._columns[str(label)] for label in scores]] = list(scores.values())
            row[:] = row / row.sum() if row.any() else 1 / len(row)
        return table

    def score(self, X: Iterable[Any], y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of `X` that get their label in `y`, each counting as its `sample_weight`."""
        predicted, labels = self.predict(X), _column(y)
        if len(predicted) != len(labels) or not len(labels):
            raise GrxError(f"there are {len(predicted)} graphs and {len(labels)} labels to score")
        return float(np.average(predicted == labels, weights=sample_weight))  # type: ignore[arg-type]

    def _fitted(self) -> Model:
        if "model_" not in vars(self):
            raise NotFittedError("this classifier is not fitted yet: call fit first")
        return self.model_

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs, targets = InputTags(two_d_array=False), TargetTags(required=True)
        return Tags("classifier", targets, classifier_tags=ClassifierTags(), input_tags=inputs)

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self.get_params().items() if value is not None)
        return f"Classifier({', '.join(given)})"


def _column(y: ArrayLike) -> NDArray[Any]:
    if (labels := np.asarray(y)).ndim != 1:
        raise GrxError(f"expected one label a graph, not labels of shape {labels.shape}")
    return labels
