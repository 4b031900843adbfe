"""Learning class grammars, error-correcting parsing and verification."""

import grx


@grx.hookimpl
def grx_register_aligners(register: grx.Register) -> None:
    register("nodewise", "grx_recognition.nodewise.aligner:Nodewise")


@grx.hookimpl
def grx_register_recognizers(register: grx.Register) -> None:
    register("tolerant", "grx_recognition.tolerant:Tolerant")
    register("exact", "grx_recognition.exact:Exact")
    register("syntactic", "grx_recognition.syntactic:Syntactic")


@grx.hookimpl
def grx_register_verifiers(register: grx.Register) -> None:
    register("tolerant", "grx_recognition.verification.tolerant:Tolerant")
    register("exact", "grx_recognition.verification.exact:Exact")
