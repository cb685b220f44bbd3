description: Moves a stray note that tidy has found into .state/knowledge. No model is needed.
internal: true
steps:
  file:
    run: taskbus step tidy-note
    changes_code: false
    outcomes: { filed: end, refused: fail }
