format: jb-book
root: book/intro
parts:
  - caption: Studies
    chapters:
      - file: book/studies/lattice
      - file: book/studies/cryoem
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/python
      - file: book/guide/data
      - file: book/guide/performance
