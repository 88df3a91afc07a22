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
      - file: nbs/model/threshold_system
        sections:
          - file: nbs/model/network
          - file: nbs/model/distributions
          - file: nbs/model/system
      - file: nbs/thresholds/counts
        sections:
          - file: nbs/engine/counting
          - file: nbs/thresholds/layout
          - file: nbs/thresholds/learner
      - file: nbs/thresholds/verm
  - caption: How many snapshots?
    chapters:
      - file: nbs/thresholds/theory/duel
      - file: nbs/thresholds/elementwise
        sections:
          - file: nbs/tables/categories
      - file: nbs/thresholds/theory/lemma_3_1
      - file: nbs/thresholds/theory/theorem_3_2
      - file: nbs/thresholds/visscore
      - file: nbs/thresholds/visrange
      - file: nbs/thresholds/theory/one_vertex
      - file: nbs/thresholds/theory/sharp
      - file: nbs/thresholds/theory/hamming
      - file: nbs/thresholds/theory/many_labels
      - file: nbs/thresholds/theory/lower_bound
      - file: nbs/thresholds/theory/noise_bound
      - file: nbs/bounds
  - caption: Experiments
    chapters:
      - file: nbs/experiments/verify
        sections:
          - file: nbs/strategies
          - file: nbs/experiments/trials
          - file: nbs/experiments/shortcut
          - file: nbs/experiments/errors
          - file: nbs/experiments/training
          - file: nbs/experiments/verdict
          - file: nbs/experiments/marginals
      - file: nbs/experiments/curves
      - file: nbs/experiments/planning
        sections:
          - file: nbs/experiments/size_search
      - file: nbs/plots
      - file: nbs/experiments/claims
        sections:
          - file: nbs/experiments/overtaking
          - file: nbs/experiments/protocol
          - file: nbs/experiments/reproduce
      - file: nbs/thresholds/distributed
  - caption: Real data
    chapters:
      - file: nbs/thresholds/inference/confidence
      - file: nbs/thresholds/inference/misfit
      - file: nbs/thresholds/estimate
      - file: nbs/thresholds/inference/certificate
      - file: nbs/thresholds/theory/gaps
      - file: nbs/thresholds/pooled/seen
      - file: nbs/thresholds/pooled/misread
        sections:
          - file: nbs/thresholds/pooled/laplace
          - file: nbs/thresholds/pooled/likelihood
          - file: nbs/thresholds/pooled/rate
      - file: nbs/thresholds/theory/trajectories
        sections:
          - file: nbs/tables/series
          - file: nbs/tables/times
          - file: nbs/tables/frames
      - file: nbs/tables/adoption
      - file: nbs/experiments/cascade
  - caption: Juntas in theory
    chapters:
      - file: nbs/fields/field
        sections:
          - file: nbs/fields/terms
          - file: nbs/fields/elimination
          - file: nbs/fields/ordering
          - file: nbs/fields/gibbs
          - file: nbs/fields/coupling
          - file: nbs/engine/chains
          - file: nbs/juntas/strategies
      - file: nbs/juntas/problems
      - file: nbs/juntas/theory/unbiased
      - file: nbs/juntas/theory/statistic
      - file: nbs/juntas/theory/anticoncentration
      - file: nbs/juntas/theory/signal
      - file: nbs/juntas/algorithms
        sections:
          - file: nbs/engine/strata
      - file: nbs/juntas/theory/guarantee
  - caption: Juntas in practice
    chapters:
      - file: nbs/juntas/classifier
        sections:
          - file: nbs/juntas/evidence
          - file: nbs/engine/parities
          - file: nbs/juntas/search
          - file: nbs/fields/independence
          - file: nbs/juntas/selection
      - file: nbs/fields/dependency_graph
        sections:
          - file: nbs/fields/blankets
          - file: nbs/fields/interactions
      - file: nbs/juntas/comparison
      - file: nbs/boolean/boolean_network
        sections:
          - file: nbs/juntas/rules
          - file: nbs/boolean/attractors
      - file: nbs/boolean/wiring
        sections:
          - file: nbs/boolean/support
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
          - file: nbs/tables/labels
          - file: nbs/tables/cells
          - file: nbs/tables/states
          - file: nbs/engine/gather
      - file: nbs/engine/lanes
        sections:
          - file: nbs/engine/transpose
          - file: nbs/engine/scores
          - file: nbs/engine/coins
          - file: nbs/engine/four_scores
          - file: nbs/engine/lone_runs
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
