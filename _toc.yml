format: jb-book
root: book/intro
parts:
  - caption: Start here
    chapters:
      - file: book/primer
      - file: book/glossary
  - caption: Studies
    chapters:
      - file: book/studies/twostate
      - file: book/studies/ternary
      - file: book/studies/lattice
      - file: book/studies/cryoem
      - file: book/scorecard
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/parameters
      - file: book/guide/own-data
      - file: book/guide/python
      - file: book/guide/clusters
      - file: book/guide/teaching
      - file: book/guide/data
      - file: book/guide/limits
      - file: book/guide/performance
      - file: book/guide/api
      - file: book/guide/extending
