format: jb-book
root: nbs/index
parts:
  - caption: Start here
    chapters:
      - file: nbs/guide/spreadsheets
      - file: docs/notation
      - file: docs/theorems
  - caption: Learning thresholds
    chapters:
      - file: nbs/model/system
        sections:
          - file: nbs/model/network
          - file: nbs/model/distributions
          - file: nbs/model/dynamics
      - file: nbs/thresholds/counts
        sections:
          - file: nbs/thresholds/counting
          - file: nbs/thresholds/learner
      - file: nbs/thresholds/verm
  - caption: How many snapshots?
    chapters:
      - file: nbs/thresholds/duel
      - file: nbs/thresholds/elementwise
        sections:
          - file: nbs/thresholds/label_tables
      - file: nbs/thresholds/lemma_3_1
      - file: nbs/thresholds/theorem_3_2
      - file: nbs/thresholds/visscore
      - file: nbs/thresholds/visrange
      - file: nbs/thresholds/one_vertex
      - file: nbs/thresholds/sharp
      - file: nbs/thresholds/hamming
      - file: nbs/thresholds/many_labels
      - file: nbs/thresholds/lower_bound
      - file: nbs/thresholds/noise_bound
      - file: nbs/bounds
  - caption: Experiments
    chapters:
      - file: nbs/experiments/verify
        sections:
          - file: nbs/strategies
          - file: nbs/experiments/trials
          - file: nbs/experiments/shortcut
          - file: nbs/experiments/errors
          - file: nbs/experiments/learners
          - file: nbs/experiments/verdict
          - file: nbs/experiments/marginals
      - file: nbs/experiments/curves
      - file: nbs/experiments/planning
        sections:
          - file: nbs/experiments/search
      - file: nbs/plots
      - file: nbs/experiments/claims
        sections:
          - file: nbs/experiments/overtaking
          - file: nbs/experiments/protocol
          - file: nbs/experiments/reproduce
      - file: nbs/thresholds/blocks
  - caption: Real data
    chapters:
      - file: nbs/thresholds/confidence
      - file: nbs/thresholds/misfit
      - file: nbs/thresholds/summary
      - file: nbs/thresholds/certificate
      - file: nbs/thresholds/gaps
      - file: nbs/thresholds/seen
      - file: nbs/thresholds/misread
        sections:
          - file: nbs/thresholds/laplace
          - file: nbs/thresholds/likelihood
          - file: nbs/thresholds/rate
      - file: nbs/thresholds/trajectories
        sections:
          - file: nbs/model/series
          - file: nbs/model/moments
          - file: nbs/model/frames
      - file: nbs/model/adoption
      - file: nbs/experiments/cascade
  - caption: Juntas in theory
    chapters:
      - file: nbs/juntas/field
        sections:
          - file: nbs/juntas/terms
          - file: nbs/juntas/elimination
          - file: nbs/juntas/ordering
          - file: nbs/juntas/gibbs
          - file: nbs/juntas/coupling
          - file: nbs/juntas/sweeps
          - file: nbs/juntas/strategies
      - file: nbs/juntas/problems
      - file: nbs/juntas/unbiased
      - file: nbs/juntas/statistic
      - file: nbs/juntas/anticoncentration
      - file: nbs/juntas/signal
      - file: nbs/juntas/algorithms
        sections:
          - file: nbs/juntas/cells
      - file: nbs/juntas/guarantee
  - caption: Juntas in practice
    chapters:
      - file: nbs/juntas/classifier
        sections:
          - file: nbs/juntas/evidence
          - file: nbs/juntas/parities
          - file: nbs/juntas/search
          - file: nbs/juntas/independence
          - file: nbs/juntas/selection
      - file: nbs/juntas/graph
        sections:
          - file: nbs/juntas/blankets
          - file: nbs/juntas/interactions
      - file: nbs/juntas/comparison
      - file: nbs/juntas/boolean
        sections:
          - file: nbs/juntas/rules
          - file: nbs/juntas/attractors
      - file: nbs/juntas/wiring
        sections:
          - file: nbs/juntas/support
  - caption: Reference
    chapters:
      - file: docs/api
      - file: nbs/cli/main
        sections:
          - file: nbs/cli/demo
          - file: nbs/cli/fit
          - file: nbs/cli/simulate
          - file: nbs/cli/samples_needed
          - file: nbs/cli/verify
          - file: nbs/cli/wiring
          - file: nbs/cli/reproduce
          - file: nbs/cli/options
      - file: docs/formats
      - file: docs/limits
      - file: docs/performance
      - file: docs/contributing
      - file: docs/bibliography
  - caption: Under the hood
    chapters:
      - file: nbs/model/packed
        sections:
          - file: nbs/model/labels
          - file: nbs/model/cells
          - file: nbs/model/snapshots
          - file: nbs/model/rows
      - file: nbs/engine/lanes
        sections:
          - file: nbs/engine/transpose
          - file: nbs/engine/scores
          - file: nbs/engine/coins
          - file: nbs/thresholds/sweeps
          - file: nbs/model/runs
      - file: nbs/files/text
        sections:
          - file: nbs/files/rows
          - file: nbs/files/columns
          - file: nbs/files/listing
          - file: nbs/files/matrices
          - file: nbs/files/headings
          - file: nbs/files/edgelists
          - file: nbs/files/graphs
          - file: nbs/files/matching
          - file: nbs/files/sheets
          - file: nbs/files/tables
          - file: nbs/files/series
          - file: nbs/files/systems
          - file: nbs/files/bnet
          - file: nbs/files/writing
          - file: nbs/files/datasets
      - file: nbs/package
        sections:
          - file: nbs/engine/jit
          - file: nbs/engine/threads
          - file: nbs/engine/checks
          - file: nbs/experiments/style
