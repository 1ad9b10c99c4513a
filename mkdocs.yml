site_name: suavez
site_description: Who goes first, in exercises, queues and classes
site_dir: build/site
strict: true
# So that the site opens from the disk, with no server.
use_directory_urls: false
exclude_docs: example-*/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - reference.md
  - Guides:
      - guide-scripts.md
      - guide-analysts.md
      - guide-teachers.md
  - The exercises:
      - rules.md
      - interface.md
      - input.md
      - policies.md
      - notebooks.md
  - Queues:
      - logs.md
      - exploring.md
      - visits.md
      - calibrating.md
  - Grading:
      - grading.md
      - exercises.md
      - pytest-files.md
      - adjusting.md
      - downloads.md
      - verdicts.md
      - languages.md
      - isolation.md
  - The project:
      - platforms.md
      - speed.md
      - results.md
      - architecture.md
      - changelog.md

theme:
  name: material
  font: false
  features: [navigation.sections]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

hooks: [.ci/manual.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            extensions: [.ci/manual.py]
            docstring_style: null
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            line_length: 80
            members_order: source
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
