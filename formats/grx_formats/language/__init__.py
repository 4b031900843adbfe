"""The `.ieg` and `.grm` languages.

`parser` turns text into the statements of `syntax`, with the LALR tables that lark builds from the `.lark`
files. `graphs` and `grammars` check the statements and build values, and `writing` turns values into text.
"""
