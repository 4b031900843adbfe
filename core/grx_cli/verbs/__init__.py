"""The built-in verbs, a module each. They are registered as a plugin's are."""

import grx

_SUMMARIES = {
    "run": "Match graphs, and score the matches where the truth is known.",
    "search": "Find the graphs of a collection that are nearest to a query.",
    "infer": "Infer a grammar from example graphs.",
    "parse": "Say whether graphs belong to a grammar's language, and why.",
    "find": "Find the members of grammars on a page.",
    "train": "Fit the probabilities of a grammar to examples.",
    "sample": "Draw random graphs from a grammar, or list its language.",
    "learn": "Learn a readable model of each class from a few examples.",
    "classify": "Name the class of each input, with the reasons.",
    "enroll": "Learn a writer from genuine samples.",
    "verify": "Say whether samples are an enrolled writer's.",
    "check": "Find the errors in graph and grammar files.",
    "fmt": "Lay out .ieg and .grm files in the standard way.",
    "convert": "Convert a file to another format.",
    "draw": "Draw graphs or productions as SVG or PNG.",
    "plugins": "List the installed plugins and their options.",
}


@grx.hookimpl
def grx_register_verbs(register: grx.Register) -> None:
    for verb, summary in _SUMMARIES.items():
        register(verb, f"{__name__}.{verb}:{verb.capitalize()}", summary=summary)
