site_name: grx
strict: true
use_directory_urls: false  # so that the pages open from disk, with no server
hooks: [docs/mkdocs_hooks.py]
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it comes from the internet; Pygments does the work instead
  navigation_depth: 3

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [core]
          options:
            extensions: [docs/mkdocs_hooks.py]
            docstring_section_style: list
            filters: public
            heading_level: 3
            line_length: 90
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: index.md
  - Guides:
      - matching.md
      - edit-distance.md
      - search.md
      - experiments.md
      - recognition.md
      - verification.md
      - tutorial-grammars.md
      - grammars.md
      - parsing.md
      - ink.md
      - pictures.md
      - scale.md
      - plugins.md
  - Files:
      - ieg.md
      - grm.md
      - checking.md
      - model-files.md
      - formats.md
      - points.md
  - API reference:
      - api.md
      - api-plugins.md
      - api-values.md
      - api-geometry.md
      - api-verbs.md
  - Background:
      - definitions.md
      - benchmarks.md
      - limits.md
      - architecture.md
