description: >-
  Four models in turn draft, improve, check and settle the answer to a hard question. The answer is kept in
  .state/reports, and no project file changes.
subtasks: false
steps:
  generate: { mode: consensus-generator, read_only: true, next: refine }
  refine: { mode: consensus-refiner, read_only: true, next: validate }
  validate: { mode: consensus-validator, read_only: true, next: curate }
  curate:
    mode: consensus-curator
    read_only: true
    artifact: .state/reports/{task}.md
    prompt: The user asked a question and wants only its answer, so plan no subtasks.
    next: end
